// What Pyroscope is told about frames and labels: text that it accepts, and none of the program's source.
import { createHash } from 'node:crypto';
import type { ExportedFrame } from '../formats/export/exported';
import { ANONYMOUS, placeText } from '../formats/site-labels';
import { tagged } from '../profile/frame-labels';
import type { LabelSet } from '../profile/model';
import { shownName } from '../wire/script-names';

export type Pairs = readonly (readonly [name: string, value: string])[];

/** In characters, of at most 3 bytes each. */
const LONGEST = { function: 120, file: 200, labelName: 300, labelValue: 680 };
/** Pyroscope allows a series 30 labels, and adds several of its own. */
const MOST_LABELS = 24;
const SERVER_LABELS = ['service_name', 'pyroscope_spy'];
/** Tells how many of a sample's labels did not fit. */
const LEFT_OUT = 'labels_left_out';

export function digest(text: string, digits: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, digits);
}

/** Pyroscope refuses a whole profile for one string that is not UTF-8. A digest keeps cut texts apart. */
function fitted(text: string, longest: number, kept: 'start' | 'end' = 'start'): string {
  const room = longest - 10;
  if (text.length > longest) {
    text =
      kept === 'start'
        ? `${text.slice(0, room)}…#${digest(text, 8)}`
        : `#${digest(text, 8)}…${text.slice(-room)}`;
  }
  return text.replace(/[\p{Cs}\p{Cc}]/gu, '\ufffd');
}

/** Pyroscope's flame graph tells frames apart by name alone, so the name holds the call site. */
export function nameFrame(frame: ExportedFrame, cwd: string | undefined): { name: string; file: string } {
  const path = shownName(frame.file);
  // Relative, so that releases which are unpacked in different folders add up.
  const file = fitted(
    cwd && path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path,
    LONGEST.file,
    'end',
  );
  // A regular expression is named by its pattern.
  if (frame.name.startsWith(tagged('regexp'))) return { name: tagged('regexp'), file };
  const name = fitted(frame.name || ANONYMOUS, LONGEST.function);
  if (!frame.isJavaScript || file === '') return { name, file };
  const place =
    frame.line > 0
      ? placeText({ ...frame, file })
      : `(in ${placeText({ file, line: frame.start.line, column: 0 })})`;
  return { name: `${name} ${place}`, file };
}

/** A sample's labels, with names that are legal and differ from each other and from those of the `series`. */
export function nameLabels(labels: LabelSet, series: Pairs): Pairs {
  const reserved = new Set([...SERVER_LABELS, LEFT_OUT, 'thread', ...series.map(([name]) => name)]);
  const named = new Map<string, string>();
  const given = [...labels].filter(([, value]) => value !== '');
  const room = MOST_LABELS - series.length;
  for (const [key, value] of given.length > room ? given.slice(0, room - 1) : given) {
    let legal = key.slice(0, LONGEST.labelName).replace(/\W/g, '_');
    if (!/^(?!__)[a-z_]/i.test(legal) || reserved.has(legal)) legal = `label_${legal}`;
    let name = legal;
    // A key that was legal as it stood keeps its name.
    const isTaken = () => named.has(name) || reserved.has(name) || (name !== key && labels.has(name));
    for (let copy = 2; isTaken(); copy++) name = `${legal}_${copy}`;
    named.set(name, fitted(value, LONGEST.labelValue));
  }
  if (named.size < given.length) named.set(LEFT_OUT, String(given.length - named.size));
  return [...named];
}
