// What reports say of a program that was stopped, that died, or that still runs.
import { describe, expect, test } from 'vitest';
import { SampleKind } from '../../src/profile/records';
import { ask } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';
import { Terminal } from '../../src/report/terminal';
import { briefReport, type Occasion } from '../../src/report/text';
import type { StreamWriter } from '../../src/wire/stream-writer';
import { drawSamples, drawStream, fileOf, read } from '../support/drawn';
import { drawMemory } from '../support/drawn-memory';
import { withUsage } from '../support/drawn-usage';

const readerOf = (writer: StreamWriter) => new Reader(read(fileOf(writer)));
const brief = (writer: StreamWriter, occasion?: Occasion) =>
  briefReport(read(fileOf(writer)), new Terminal({}, { COLUMNS: '200' }, '/srv'), occasion).join('\n');
const SECOND_OF_WORK = 'main:1 > work:2 x10\n'.repeat(100);

describe('a recording that is cut off', () => {
  function stoppedAfter(idleMs: number): Reader {
    const { writer, endMicros } = drawSamples(SECOND_OF_WORK, { turns: true });
    writer.sample({
      kind: SampleKind.idle,
      timeMicros: endMicros,
      weight: idleMs,
      spanMicros: 1000 * idleMs,
    });
    return readerOf(writer);
  }

  test.each([
    [100, undefined],
    [2000, true],
  ])('after %i ms of rest has a notice whose `minor` is %s', (idleMs, minor) => {
    const reader = stoppedAfter(idleMs);
    const answers = [
      ask(reader, 'report', {}),
      ask(reader, 'report', { focus: ['other'] }),
      ask(reader, 'stalls', {}),
    ];
    const notices = answers.map(({ notices }) => notices.filter(({ code }) => code === 'cut-off'));
    expect(notices.map((some) => some.map((notice) => notice.minor))).toEqual([[minor], [minor], [minor]]);
  });

  test.each([
    [100, undefined],
    [900, 900],
  ])('whose CPU time was last written at %i ms gives %s', (at, expected) => {
    const writer = withUsage(drawSamples(SECOND_OF_WORK, {}).writer, { at, process: at, thread: at });
    expect(ask(readerOf(writer), 'report', {}).overview.cpu?.sampledThreadsMs).toBe(expected);
  });
});

describe('the report at the end', () => {
  const filled = () =>
    drawMemory({
      samples: 'main:1 x10\n'.repeat(10),
      allocations: [
        { stack: 'main:2 > small:3', times: 20 },
        { stack: 'main:1 > large:2', times: 180 },
      ],
      endMicros: null,
    });

  test.each(['aborted', 'killed'] as const)(
    'says what filled the heap of a program that was %s',
    (occasion) => {
      const report = brief(filled(), occasion);
      expect(report).toMatch(
        /Alive when it died, about 50\.0 MB:\n.*\n90% .* large\.js:2:1\n10% .* small\.js:3:1\n/,
      );
      expect(report).not.toContain('Record for longer');
    },
  );

  test('keeps its doubts about time apart from the verdict on memory', () => {
    const report = brief(filled());
    expect(report).toMatch(/Leaks cannot be judged[^]*\nTime:\n[^]*Too few samples of time/);
    expect(report).not.toContain('died');
  });

  test('suggests --memory only after an abort', () => {
    expect(brief(drawStream(SECOND_OF_WORK), 'aborted')).toContain('--memory');
    expect(brief(drawStream(SECOND_OF_WORK), 'killed')).not.toContain('--memory');
  });

  test.each([
    [true, SECOND_OF_WORK, 'attached'],
    [false, SECOND_OF_WORK, undefined],
    [false, SECOND_OF_WORK.replaceAll('main', '^ main'), 'attached'],
    [false, `${SECOND_OF_WORK}- x20 idle`, 'attached'],
  ] as const)('calls the event loop stuck: %s, in case %#', (isStuck, drawing, occasion) => {
    expect(brief(drawStream(drawing, { turns: true }), occasion).includes('is stuck')).toBe(isStuck);
  });
});

test('too few samples in a folder call for a longer range, and not for another run', () => {
  const writer = drawStream('main:1 x100', { series: 'a', part: 0, rotate: 1000 });
  expect(ask(readerOf(writer), 'report', {}).notices[0].message).toContain('read a range of about');
});
