// Links that open a location in the reader's editor.
import { useContext } from 'preact/hooks';
import type { RowSubject } from '../../analysis/shares/grouping';
import { NamedLocations } from '../../phrases/named-locations';
import type { Paths } from '../../phrases/sites';
import { usePage } from '../context';
import { EditorContext } from '../editor';
import { shown } from '../names';

export function EditorIcon() {
  return (
    <svg viewBox="0 0 16 16" aria-hidden="true">
      <path d="M10.5 2.5l3 3-8 8h-3v-3zM8.5 4.5l3 3" />
    </svg>
  );
}

/** An icon that stands after a location. Nothing if the location is in no file. */
export function EditorLink({ at }: { at: Pick<RowSubject, 'file' | 'line' | 'column'> }) {
  const { names } = usePage();
  const { urlOf } = useContext(EditorContext)!;
  const url = at.file !== null && urlOf({ ...at, file: at.file });
  if (!url) return null;
  return (
    <a
      class="to-editor"
      href={url}
      rel="noreferrer"
      aria-label={`Open ${names.location(at)} in your editor`}
      title="Open in your editor"
    >
      <EditorIcon />
    </a>
  );
}

/** For sentences with locations in them. Write the sentences with `paths`, and then show each with `linked`. */
export function useLinkedText() {
  const { names } = usePage();
  const { urlOf } = useContext(EditorContext)!;
  const locations = new NamedLocations();
  const paths: Paths = {
    path: (file) => names.path(file),
    noteLocation: (text, position) => locations.add(text, position),
  };
  const linked = (sentence: string) =>
    locations.split(shown(sentence)).map(({ text, position }) => {
      const url = position && urlOf(position);
      return url ? (
        <a class="in-editor" href={url} rel="noreferrer" title="Open in your editor">
          {text}
        </a>
      ) : (
        text
      );
    });
  return { paths, linked };
}
