// Components that show source code, locations, and what a row is about.
import type { ComponentChildren } from 'preact';
import type { RowSubject } from '../../analysis/shares/grouping';
import { printable } from '../../base/printable';
import { LEFT_OUT, type SourceLine } from '../../html/source-lines';
import { NONE } from '../../profile/model';
import { usePage } from '../context';
import { lastPart, shown } from '../names';
import type { State } from '../state';
import { colourLine } from '../syntax';
import type { NamedRow } from '../worker/named-row';
import { EditorLink } from './editor-link';

function Cut() {
  return (
    <span class="cut" title="This part of the line is not in the page">
      …
    </span>
  );
}

/** Each piece of a line, with its syntax coloured. */
export function piecesOf({ pieces }: SourceLine): ComponentChildren[] {
  return colourLine(pieces.map(({ text }) => text)).map((tokens) =>
    tokens.map(({ text, sort }) => {
      const safe = text
        .split(LEFT_OUT)
        .map((part, at) => [at > 0 && <Cut />, part.split('\t').map(printable).join('\t')]);
      return sort ? <span class={sort}>{safe}</span> : safe;
    }),
  );
}

function outdented(lines: readonly SourceLine[]): SourceLine[] {
  const indentOf = ({ pieces }: SourceLine) => /^[ \t]*/.exec(pieces.at(0)?.text ?? '')![0].length;
  const indent = Math.min(...lines.map(indentOf));
  return lines.map(({ number, pieces }) => ({
    number,
    pieces: pieces.map((piece, at) => (at === 0 ? { ...piece, text: piece.text.slice(indent) } : piece)),
  }));
}

/** A few lines, with one call marked. */
export function Excerpt({ lines }: { lines: readonly SourceLine[] }) {
  return (
    <div class="code excerpt">
      {outdented(lines).map((line) => (
        <div class={line.pieces.some(({ site }) => site !== undefined) ? 'line' : 'line context'}>
          <span class="number">{line.number}</span>
          <code>
            {piecesOf(line).map((piece, at) =>
              line.pieces[at].site === undefined ? piece : <mark>{piece}</mark>,
            )}
          </code>
        </div>
      ))}
    </div>
  );
}

/**
 * A location, linked to its source if the page can show that, and then to the editor. When room is short, the folders
 * are cut first.
 */
export function LocationLink({
  at,
  frame,
  filters,
}: {
  at: Pick<RowSubject, 'file' | 'line' | 'column'>;
  frame?: number;
  /** Changes the filters to those of the figures beside the link. */
  filters?: State;
}) {
  const { names, href } = usePage();
  const location = names.location(at);
  const name = lastPart(location);
  // The path up to `node_modules` is dropped, which leaves room for the package's name.
  const folder = location
    .slice(0, location.length - name.length)
    .replace(/^(?:.*[\\/])?node_modules[\\/]/, '');
  const parts = (
    <>
      {folder !== '' && <span class="folder">{folder}</span>}
      <span>{name}</span>
    </>
  );
  if (location === '') return null;
  const place =
    frame === undefined || frame === NONE || at.file?.startsWith('node:') ? (
      <span class="place" title={location}>
        {parts}
      </span>
    ) : (
      <a
        class="place"
        title={location}
        href={href({ ...filters, view: 'source', at: frame, line: undefined })}
      >
        {parts}
      </a>
    );
  return (
    <>
      {place}
      <EditorLink at={at} />
    </>
  );
}

interface SubjectProps {
  readonly row: NamedRow;
  /** Puts the name in a link or a button. */
  readonly wrap?: (name: ComponentChildren) => ComponentChildren;
  readonly children?: ComponentChildren;
}

/** What a row is about: the call or the name, with its location under it. */
export function Subject({ row, wrap = (name) => name, children }: SubjectProps) {
  const { names } = usePage();
  const { subject, by, text, category, frame, hottest } = row;
  const name = text === null ? names.title(subject) : shown(text);
  const isUnplaced = ['site', 'line'].includes(by) && subject.kind === 'javascript' && subject.line === null;
  const isFileOrPackage = by === 'file' || by === 'package';
  return (
    <div class="subject">
      <i class={`swatch ${category}`} />
      <div class="name">
        {wrap(<code title={name}>{name}</code>)}
        {children}
      </div>
      {isFileOrPackage && hottest && (
        <div class="where">
          <span class="lead-in">Hottest line</span>
          <LocationLink at={hottest} frame={frame} />
        </div>
      )}
      {!isFileOrPackage && subject.file !== null && (
        <div class="where">
          <LocationLink at={subject} frame={frame} />
          {text !== null && subject.function && <span>in {shown(subject.function)}</span>}
          {isUnplaced && <span>at an unknown position</span>}
        </div>
      )}
    </div>
  );
}
