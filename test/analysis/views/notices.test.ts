import { describe, expect, test } from 'vitest';
import { SampleKind, ThreadState } from '../../../src/profile/records';
import { ask } from '../../../src/query/questions';
import { Reader } from '../../../src/query/reader';
import { Terminal } from '../../../src/report/terminal';
import { StreamWriter } from '../../../src/wire/stream-writer';
import { describeStream, draw, fileOf, read } from '../../support/drawn';
import { textReport } from '../../support/printed';

const weightOfNotices = (drawing: string) =>
  Object.fromEntries(
    ask(new Reader(draw(drawing)), 'status', {}).notices.map(({ code, minor }) => [
      code,
      minor ? 'minor' : 'shown',
    ]),
  );

test.for([
  ['spread over functions', 'main:1 > a x300\n main:1 > b x300\n main:1 > c x300', 'minor'],
  ["in Node's own code", 'main:1 > read@node:fs x3000', 'minor'],
  ["in one of the program's functions", 'main:1 > a x900', 'shown'],
  ['in frames that could not be read', 'unreadable/ x900', 'shown'],
])('unplaced samples %s', ([, drawing, weight]) => {
  expect(weightOfNotices(`main:2 x9000\n ${drawing}`)).toEqual({ unplaced: weight });
});

test.for([
  ['dropped', 50, 10_000, 'minor'],
  ['dropped', 300, 10_000, 'shown'],
  ['missed', 15, 500, 'minor'],
  ['missed', 300, 10_000, 'shown'],
] as const)('%s instants, %i beside %i samples', ([kind, lost, samples, weight]) => {
  expect(weightOfNotices(`main:1 x${samples}\n - x${lost} ${kind}`)).toEqual({ [kind]: weight });
});

test('minor notices take one line, at the end of a report', () => {
  const data = draw('main:1 x9000\n main:2 > a x200\n - x3 dropped');
  const lines = textReport(data, {}, new Terminal({ columns: 200 }))
    .trimEnd()
    .split('\n');
  expect(lines.filter((line) => line.startsWith('!'))).toEqual([]);
  expect(lines.at(-1)).toMatch(/^Minor: a few samples were dropped; some frames have no position\./);
});

describe('a long wait for a CPU', () => {
  /** 100 ms of work, the wait, and 100 ms more, all in one turn of the event loop. */
  function readerOf(waitMs: number, kernelInstants = 0): Reader {
    const writer = new StreamWriter(describeStream({ turns: true }));
    const add = (ms: number, state: ThreadState, weight = 1, spanMicros = 0) =>
      writer.sample({ kind: SampleKind.native, state, timeMicros: 1000 * ms, weight, spanMicros });
    for (let ms = 0; ms < 100; ms++) add(ms, ThreadState.user);
    if (kernelInstants > 0) add(100, ThreadState.kernel, kernelInstants, 1000 * waitMs);
    add(100, ThreadState.waitingForCpu, waitMs - kernelInstants, 1000 * waitMs);
    for (let ms = 0; ms < 100; ms++) add(100 + waitMs + ms, ThreadState.user);
    writer.end(1000 * (200 + waitMs));
    return new Reader(read(fileOf(writer)));
  }

  test('is an absence, which is in no share and no stall', () => {
    const reader = readerOf(3000);
    expect(ask(reader, 'status', {}).overview).toMatchObject({ samples: 200, instants: { absent: 3000 } });
    expect(ask(reader, 'stalls', {})).toMatchObject({
      stalls: [{ ms: 199, samples: 200 }],
      notices: [{ code: 'absent', message: expect.stringContaining('did not run for 3.0 s') }],
    });
  });

  test.for([
    ["is as short as a container's throttling", readerOf(100), 300],
    ['is spread through a long system call', readerOf(3000, 1500), 3200],
  ] as const)('is busy time if it %s', ([, reader, samples]) => {
    expect(ask(reader, 'status', {}).overview).toMatchObject({ samples, instants: { absent: 0 } });
  });
});
