import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { callsOf } from '../../src/analysis/calls/summary';
import { waitingOf } from '../../src/analysis/calls/waiting';
import { croppedToRange } from '../../src/analysis/select/time-window';
import { loadProfileData } from '../../src/formats/load';
import { waitingSentences } from '../../src/phrases/calls';
import { CallFlag, RecordType, WEIGHT_UNIT } from '../../src/profile/records';
import { ByteWriter } from '../../src/wire/byte-writer';
import { drawSamples, fileOf } from '../support/drawn';
import { START } from '../support/drawn-series';
import { tempFolder } from '../support/folders';
import { expectSoundCalls, recordsFrom } from './tracked-records';

/** Times are milliseconds since the recording began. */
interface Call {
  readonly id: number;
  readonly parent?: number;
  readonly weight?: number;
  /** The call waits from start to end. Each wait resumes at the `await` on a line of `job`. */
  readonly waits: readonly (readonly [from: number, to: number, line: number])[];
}

const LINES = [1, 2, 3];
const LENGTH = 300;

/** One stream, from `from` to `to`, as the engine and tracking write it. The thread is busy within `busy`. */
function fileBetween(from: number, to: number, calls: readonly Call[], busy: number[], description: object) {
  const rows = Array.from({ length: to - from }, (_, ms) =>
    from + ms >= busy[0] && from + ms < busy[1] ? 'hog:7 x1' : '- x1 idle',
  );
  // These come first so that the stack of each line has that line's number as its id.
  const drawing = [...LINES.map((line) => `await job:${line} x1`), ...rows.slice(LINES.length)].join('\n');
  const { writer, endMicros } = drawSamples(drawing, { ...description, startedAt: START + from });
  const records = new ByteWriter();
  const [awaits, durations] = [[], []] as [number, ...number[]][][];
  for (const { id, parent = 0, weight = 1, waits } of calls) {
    const numberOf = (wait: number) => 10 * id + wait;
    waits.forEach(([, end, line], wait) => {
      if (end >= from && end < to) awaits.push([RecordType.awaits, numberOf(wait), line]);
    });
    const [start, end] = [waits[0][0], waits.at(-1)![1]];
    if (end < from || end >= to) continue;
    const nanos = 1e6 * (end - start);
    durations.push([RecordType.durations, 1, nanos, nanos, nanos, 2 * nanos + 1, 1]);
    const body = new ByteWriter()
      .uint(CallFlag.ended + CallFlag.clocked)
      .uint(id)
      .uint(1)
      .uint(parent);
    body
      .uint(parent ? 1 : 0)
      .int(1000 * (start - from))
      .uint(nanos / 1000)
      .uint(nanos);
    body.uint(weight * WEIGHT_UNIT).uint(waits.length);
    for (const [began, ended] of waits) body.uint(0).uint(1000 * (ended - began));
    body.uint(waits.length);
    waits.forEach((_, wait) =>
      body
        .uint(numberOf(wait))
        .uint(wait)
        .uint(wait + 1),
    );
    records.record(RecordType.calls, body.take());
  }
  const samples = writer.flush();
  writer.append(recordsFrom([RecordType.callName, 'job'], ...awaits, ...durations));
  writer.append(records.take());
  writer.end(endMicros);
  return fileOf(samples, writer);
}

/** The same recording as one file, and as three parts. */
function recorded(calls: readonly Call[], busy = [0, 0]) {
  const parts = [0, 1, 2].map((part): [string, Buffer] => [
    `${part}.prof`,
    fileBetween(100 * part, 100 * part + 100, calls, busy, { series: '0000000a', part, rotate: 100 }),
  ]);
  const folder = tempFolder({
    ...Object.fromEntries(parts),
    'one.prof': fileBetween(0, LENGTH, calls, busy, {}),
  });
  const paths = (names: readonly (number | string)[]) => names.map((name) => join(folder, `${name}.prof`));
  const waiting = (...names: (number | string)[]) => {
    const data = loadProfileData(paths(names));
    expectSoundCalls(data);
    return callsOf(data).names[0].waiting!;
  };
  return { paths, waiting };
}

const byLine = ({ awaits }: { awaits: { site: { line: number | null } | null; ms: number }[] }) =>
  Object.fromEntries(awaits.map(({ site, ms }) => [site?.line ?? 'none', ms]));

describe('a call that spans cuts', () => {
  const long: Call = {
    id: 1,
    weight: 4,
    waits: [
      [10, 50, 1],
      [50, 180, 2],
      [180, 250, 3],
    ],
  };

  test('has the waits, sites and weight that it has in one file, in whatever order files are read', () => {
    const { waiting } = recorded([long, { id: 2, waits: [[20, 25, 1]] }]);
    expect(byLine(waiting('one'))).toEqual({ 1: 165, 2: 520, 3: 280 });
    for (const order of [
      [0, 1, 2],
      [2, 0, 1, 2],
    ]) {
      expect(byLine(waiting(...order))).toEqual(byLine(waiting('one')));
      expect(waiting(...order)).toMatchObject({ clockedCalls: 2, calls: 5, totalMs: 965, unreadMs: 0 });
    }
  });

  test('has its awaits counted only if all their files were read', () => {
    const { waiting } = recorded([
      {
        id: 1,
        waits: [
          [10, 50, 1],
          [50, 180, 1],
          [180, 250, 1],
        ],
      },
    ]);
    expect(waiting(0, 1, 2).awaits[0].times).toEqual({ typical: 3, largest: 3, mean: 3, inTurn: 3 });
    expect(waiting(1, 2).awaits.map(({ times }) => times)).toEqual([null, null]);
  });

  test('says how much of its waiting lies in files that were not read', () => {
    const { waiting } = recorded([long]);
    expect([byLine(waiting(2)), waiting(2).unreadMs]).toEqual([{ none: 680, 3: 280 }, 760]);
    expect([byLine(waiting(0, 2)), waiting(1, 2).unreadMs]).toEqual([{ 1: 160, none: 520, 3: 280 }, 360]);
    expect(waitingSentences(waiting(2)).join(' ')).toContain('79% of the time is waiting in earlier files');
    expect(waitingSentences(waiting(0, 1, 2)).join(' ')).not.toContain('earlier files');
  });

  test('is held up by work in earlier parts, back to the last idle moment', () => {
    const { waiting } = recorded([{ id: 1, waits: [[10, 230, 1]] }], [60, 230]);
    expect([waiting('one').heldUp!.ms, waiting(0, 1, 2).heldUp!.ms]).toEqual([170, 170]);
    expect(waiting(0, 1, 2).heldUp!.sites[0]).toMatchObject({ function: 'hog' });
    expect(waiting(2).heldUp).toMatchObject({ ms: 30, interval: [expect.any(Number), 1] });
  });

  test('is overtaken by a call that ended in an earlier part', () => {
    const { waiting } = recorded(
      [
        { id: 1, waits: [[10, 230, 1]] },
        { id: 2, waits: [[150, 160, 1]] },
      ],
      [0, LENGTH],
    );
    expect([waiting('one').heldUp!.ms, waiting(0, 1, 2).heldUp!.ms]).toEqual([90, 90]);
  });

  test('counts once with a call of its name inside it, though no sample gave it a row in that part', () => {
    const { waiting } = recorded([
      long,
      { id: 2, parent: 1, waits: [[120, 130, 2]] },
      { id: 3, waits: [[140, 145, 1]] },
    ]);
    expect(waiting(0, 1, 2)).toMatchObject({ clockedCalls: 2, totalMs: 965 });
    expect(byLine(waiting(0, 1, 2))).toEqual(byLine(waiting('one')));
  });

  test('keeps its waits in a page or export whose range ends within its last part', () => {
    const data = croppedToRange(loadProfileData(recorded([long]).paths([0, 1, 2]), { to: 0.28 }));
    expect(byLine(waitingOf(data, () => true)!)).toEqual({ 1: 160, 2: 520, 3: 280 });
  });
});
