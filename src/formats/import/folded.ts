// Folded stacks, as FlameGraph reads them: frames from the outermost, joined by semicolons, then a count.
import { classifyLabel, classifyTag } from '../../profile/frame-labels';
import { unescapeFolded } from '../export/folded-escapes';
import { notAProfile } from '../refusals';
import { checkLimit, malformed } from './checks';
import {
  type FrameId,
  idleUnless,
  type ImportedFrame,
  ImportedStream,
  PARTS_PER_UNIT,
} from './imported-stream';

/** The limits apply to each file, and the lines of folded stacks are independent of each other. */
export const SPLIT_FOLDED =
  'Split its text into files of whole lines, as `split -C 32m` does, and give them all.';
/** A comment line. The lookahead spares a stack that starts with a private method, such as `#parse;next 3`. */
const COMMENT = /^(?:#(?![\w$]+(?:;| \(.*:\d+\)))|\/\/ )/;
const COUNT = /^\d+(?:\.\d*)?(?:e[+-]?\d+)?$/i;
const LINE_AND_COLUMN = /:(\d{1,9})(?::(\d{1,9}))?$/;
/**
 * The prefix with which V8 marks a function's compiler tier for `perf`. It is removed, so that a function's tiers add
 * up.
 */
const TIER = /^(?:(?:JS|LazyCompile|Function|Script|Eval|InterpretedFunction):[*~^+]?|[*~^+])/;
/** What FlameGraph's scripts append: kernel, waker, inlined and compiled just in time. */
const ANNOTATION = /_\[[kwij]\]$/;

/**
 * Concatenated files have a byte order mark at the start of each. Other leading whitespace is kept, since it may
 * belong to a name.
 */
function trimmed(text: string): string {
  return text.replace(/^[ \t\ufeff]+/, '').trimEnd();
}

function frameAt(name: string, position: string): ImportedFrame {
  const at = LINE_AND_COLUMN.exec(position);
  return {
    name,
    file: position.slice(0, at?.index),
    line: Number(at?.[1] ?? 0),
    column: Number(at?.[2] ?? 0),
  };
}

/** Finds the position in `name (file:line:column)`, and in V8's `JS:*name file:line:column`. */
export function frameOfLabel(annotated: string): ImportedFrame {
  if (classifyLabel(annotated)) return { name: annotated };
  const label = annotated.replace(ANNOTATION, '');
  if (annotated.endsWith('_[k]')) return { name: label, classified: classifyTag('native', label) };
  const open = label.indexOf(' (');
  if (open >= 0 && label.endsWith(')')) {
    const position = label.slice(open + 2, -1);
    // In a C++ name the parentheses hold parameters, so their content must look like a file.
    if (LINE_AND_COLUMN.test(position) || /[/\\]|^node:|^\[|\.\w+$/.test(position))
      return frameAt(label.slice(0, open), position);
  }
  if (!LINE_AND_COLUMN.test(label)) return { name: label };
  const bare = label.replace(TIER, '');
  const pathStart = bare.search(/ (?:\/|[a-z]:\\|file:|node:)/i);
  const space = pathStart >= 0 ? pathStart : bare.lastIndexOf(' ');
  const frame = frameAt(bare.slice(0, Math.max(0, space)), bare.slice(space + 1));
  return /[./\\:]/.test(frame.file ?? '') ? frame : { name: label };
}

/** The lines that are neither blank nor comments. `count` is NaN for a line that is not a stack and a count. */
function* entries(text: string, input: string): Generator<{ number: number; stack: string; count: number }> {
  let number = 0;
  for (const [whole] of text.matchAll(/[^\r\n]*(?:\r*\n|\r+|$)/g)) {
    checkLimit(input, 'lines', ++number, SPLIT_FOLDED);
    const line = trimmed(whole);
    if (line === '' || COMMENT.test(line)) continue;
    const gap = Math.max(line.lastIndexOf(' '), line.lastIndexOf('\t'));
    const count = line.slice(gap + 1);
    // A line of only a space and a count is a sample with an empty stack. A bare number is not.
    const isStack = COUNT.test(count) && (gap >= 0 || whole.startsWith(' '));
    yield { number, stack: line.slice(0, Math.max(0, gap)).trimEnd(), count: isStack ? Number(count) : NaN };
  }
}

/** Whether the whole lines at the start of a text rule out folded stacks. */
export function cannotBeFolded(head: string, input: string): boolean {
  const lines = [...entries(head.slice(0, head.lastIndexOf('\n') + 1), input)];
  return lines.length > 0 && lines.every(({ count }) => Number.isNaN(count));
}

/** Undefined if the text is something else. */
export function importFolded(text: string, input: string): Uint8Array[] | undefined {
  const labels = new Set<string>();
  let [stacks, frames, areCounts, isNested] = [0, 0, true, false];
  let firstBadLine: number | undefined;
  for (const { number, stack, count } of entries(text, input)) {
    if (Number.isNaN(count)) {
      firstBadLine ??= number;
      continue;
    }
    const inStack = stack.split(';', 2 ** 20);
    checkLimit(input, 'frames in a stack', inStack.length);
    checkLimit(input, 'frames in all stacks', (frames += inStack.length), SPLIT_FOLDED);
    for (const label of inStack) labels.add(label);
    checkLimit(input, 'distinct frames', labels.size, SPLIT_FOLDED);
    stacks++;
    areCounts &&= Number.isInteger(count);
    isNested ||= inStack.length > 1;
  }
  if (stacks === 0 && firstBadLine === undefined)
    throw notAProfile(input, 'it holds only blank lines and comments');
  if (firstBadLine !== undefined) {
    if (!isNested) return undefined;
    const fault = `line ${firstBadLine} does not end in a space and a count, as in "main;parse 12". Mend it, or start it with "# "`;
    throw malformed(input, 'as folded stacks', fault);
  }

  const stream = new ImportedStream(input, {
    format: 'folded',
    unknown: ['order', ...idleUnless(labels), ...(areCounts ? [] : (['counts'] as const))],
  });
  if (areCounts)
    stream.writer.notice(0, 'Folded stacks give no unit, so their numbers are taken as counts of samples.');
  const written = new Map<string, FrameId>();
  for (const label of labels) {
    if (label.trim() === '') continue;
    const frame = frameOfLabel(trimmed(label));
    written.set(
      label,
      stream.frame({ ...frame, name: unescapeFolded(frame.name), file: unescapeFolded(frame.file ?? '') }),
    );
  }
  for (const { stack, count } of entries(text, input)) {
    const leaf = stream.stack(stack.split(';').flatMap((label) => written.get(label) ?? []));
    stream.sample(leaf, areCounts ? count : Math.round(count * PARTS_PER_UNIT));
  }
  return [stream.finish()];
}
