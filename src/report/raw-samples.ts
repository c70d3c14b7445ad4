import { ownerOf } from '../analysis/select/code-owner';
import type { RawSample, SampledFrame } from '../analysis/views/random-samples';
import { plural, size } from '../base/numbers';
import { clip, printable, widthOf } from '../base/printable';
import { KIND_LABELS, STATE_LABELS, tierPhrase } from '../phrases/kinds';
import { labelPhrases, spanPhrase } from '../phrases/labels';
import { locationOf, nameOf, typeName } from '../phrases/sites';
import { memoryMetricOf } from '../profile/memory';
import { ask, type OptionsOf } from '../query/questions';
import type { Reader } from '../query/reader';
import type { Terminal } from './terminal';
import { noticeLines } from './layout';
import { TerminalLayout } from './terminal-layout';

function isSameSite(a: SampledFrame, b: SampledFrame | undefined): boolean {
  return a.seenIn !== null && a.file === b?.file && a.line === b.line && a.column === b.column;
}

function frameLines(frame: SampledFrame, repeats: number, count: number, terminal: Terminal): string[] {
  const recurs = frame.seenIn !== null && frame.seenIn > 1;
  const mark = `${recurs ? `${frame.seenIn}/${count}` : ''}  `.padStart(`${count}/${count}  `.length + 1);
  const room = terminal.columns - mark.length;
  const location = printable(locationOf(frame, terminal));
  const name = `${frame.awaiting ? 'awaiting in ' : ''}${nameOf(frame)}${repeats > 1 ? `, ${repeats} deep` : ''}`;
  const where = [terminal.paint('dim', clip(name, room)), terminal.paint('cyan', location)];
  const code = terminal.paint(recurs ? 'bold' : 'dim', clip(frame.text ?? '', room));
  const fits = (...texts: string[]) => widthOf(printable(texts.join('  '))) <= room;
  const join = (parts: string[]) => parts.filter(Boolean).join('  ');
  let lines = [join([code, ...where])];
  if (!fits(frame.text ?? '', name, location)) {
    const [first, ...rest] = [code, ...(fits('', name, location) ? [join(where)] : where)].filter(Boolean);
    lines = [first, ...rest.map((line) => `  ${line}`)];
  }
  return lines.map(
    (line, index) => (index === 0 ? terminal.paint('yellow', mark) : ' '.repeat(mark.length)) + line,
  );
}

/** `isShown` picks the frames to print. Direct recursion takes one line. */
function* rawSampleLines(
  samples: readonly RawSample[],
  isShown: (frame: SampledFrame) => boolean,
  terminal: Terminal,
): Generator<string> {
  const count = samples.length;
  const how = samples[0].size === undefined ? 'at random' : 'at random bytes';
  yield* terminal.wrap(
    `${plural(count, 'sample')} ${how}, innermost frame first. A mark such as 2/${Math.max(2, count)} counts ` +
      'the samples that have the same site. A call that you could avoid is worth a look if it is in two or more.',
  );
  const hasThreads = samples.some(({ pid, threadId }) => pid !== samples[0].pid || threadId !== 0);
  for (const [index, sample] of samples.entries()) {
    const { time, pid, threadId, kind, state, labels, span, frames } = sample;
    const facts = [
      hasThreads && `process ${pid}, thread ${threadId}`,
      sample.size === undefined
        ? KIND_LABELS[kind]
        : `${typeName(sample.type ?? null)} of ${size(sample.size)}`,
      tierPhrase(sample),
      STATE_LABELS[state],
      ...labelPhrases(labels),
      span && spanPhrase(span),
    ];
    const title = [`Sample ${index + 1}`, time === null ? '' : `at ${time.toFixed(3)} s`, ...facts]
      .filter(Boolean)
      .join(', ');
    yield '';
    yield* terminal.wrap(title).map((line) => terminal.paint('bold', line));
    const shown = frames.some((frame) => frame.file !== null && isShown(frame))
      ? frames.filter(isShown)
      : frames;
    if (shown.length === 0) yield '  (no stack)';
    for (let first = 0, next = 1; first < shown.length; first = next++) {
      while (isSameSite(shown[first], shown[next])) next++;
      yield* frameLines(shown[first], next - first, count, terminal);
    }
  }
}

/** `nodeFrames` prints Node's own frames too. */
export function* samplesText(
  reader: Reader,
  options: OptionsOf<'randomSamples'>,
  terminal: Terminal,
  nodeFrames = false,
): Generator<string> {
  const { samples, notices } = ask(reader, 'randomSamples', options);
  const isShown = ({ file }: SampledFrame) => nodeFrames || ownerOf(file ?? '') !== 'node';
  if (samples.length === 0)
    yield `There is no ${memoryMetricOf(options) ? 'sampled allocation' : 'busy sample'} to pick.\n`;
  else for (const line of rawSampleLines(samples, isShown, terminal)) yield `${line}\n`;
  for (const line of noticeLines(notices, new TerminalLayout(terminal))) yield `${line}\n`;
}
