// What Pyroscope is told about frames and labels, as text that it accepts.
import { hash } from 'node:crypto';
import { portablePath } from '../../base/paths';
import type { ExportedFrame } from '../../formats/export/exported';
import { ANONYMOUS, positionText } from '../../formats/site-labels';
import type { LabelSet } from '../../profile/model';
import { shownName } from '../../wire/script-names';

export type LabelPairs = readonly (readonly [name: string, value: string])[];

/** The longest texts that are sent, in UTF-16 units. Each unit takes at most 3 bytes of UTF-8. */
const LONGEST = { function: 120, file: 200, labelName: 300, labelValue: 680 };
/** Pyroscope allows a series 30 labels, and adds several of its own. */
const MOST_LABELS = 24;
const SERVER_LABELS = ['service_name', 'pyroscope_spy'];
/** The name of a label that says how many of a sample's labels did not fit. */
const LEFT_OUT = 'labels_left_out';

/**
 * Shortens a long text, and adds a digest so that different texts stay different. It also replaces control characters
 * and lone surrogates, because Pyroscope refuses a whole profile for one string that is not UTF-8.
 */
function fitText(text: string, longest: number, kept: 'start' | 'end' = 'start'): string {
  if (text.length > longest) {
    const digest = hash('sha256', text).slice(0, 8);
    const room = longest - 10;
    text = kept === 'start' ? `${text.slice(0, room)}…#${digest}` : `#${digest}…${text.slice(-room)}`;
  }
  return text.replace(/[\p{Cs}\p{Cc}]/gu, '\ufffd');
}

/** The path is made relative, so that releases which are unpacked in different folders add up in one graph. */
export function nameFile(path: string, cwd: string | undefined): string {
  return fitText(portablePath(cwd, shownName(path)), LONGEST.file, 'end');
}

/** Pyroscope's flame graph tells frames apart by name alone, so the name holds the call site. `file` is from `nameFile`. */
export function nameFrame(frame: ExportedFrame, file: string): string {
  const name = fitText(frame.name || ANONYMOUS, LONGEST.function);
  if (!frame.isJavaScript || file === '') return name;
  const position =
    frame.line > 0
      ? positionText({ file, line: frame.line, column: frame.column })
      : `(in ${positionText({ file, line: frame.start.line, column: 0 })})`;
  return `${name} ${position}`;
}

/**
 * A sample's labels, renamed where Pyroscope needs it. Each name is legal, and differs from the others and from the
 * labels of the whole request, which Pyroscope calls its `series`. The labels of its span keep their names.
 */
export function nameLabels(labels: LabelSet, series: LabelPairs, ofSpan: LabelPairs = []): LabelPairs {
  const fixed = [...series, ...ofSpan];
  const reserved = new Set([...SERVER_LABELS, LEFT_OUT, 'thread', ...fixed.map(([name]) => name)]);
  const named = new Map<string, string>();
  const given = [...labels].filter(([, value]) => value !== '');
  const room = MOST_LABELS - fixed.length;
  for (const [key, value] of given.length > room ? given.slice(0, room - 1) : given) {
    let legal = key.slice(0, LONGEST.labelName).replace(/\W/g, '_');
    if (!/^(?!__)[a-z_]/i.test(legal) || reserved.has(legal)) legal = `label_${legal}`;
    let name = legal;
    // A key that was legal as it stood keeps its name.
    const isTaken = () => named.has(name) || reserved.has(name) || (name !== key && labels.has(name));
    for (let copy = 2; isTaken(); copy++) name = `${legal}_${copy}`;
    named.set(name, fitText(value, LONGEST.labelValue));
  }
  if (named.size < given.length) named.set(LEFT_OUT, String(given.length - named.size));
  for (const [name, value] of ofSpan) named.set(name, fitText(value, LONGEST.labelValue));
  return [...named];
}
