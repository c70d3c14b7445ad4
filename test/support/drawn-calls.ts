// Tracked calls, scripted as steps on one thread's timeline, with a sample in the middle of every millisecond.
import { type Durations, Kept } from '../../src/profile/calls';
import { NONE, type ProfileData, type Stream } from '../../src/profile/model';
import { SampleKind } from '../../src/profile/records';
import { draw } from './drawn';

/** So many milliseconds on a stack, which is drawn as for `draw`. A wait may be at no `await`. */
export type Step = readonly ['run', string, number] | readonly ['wait', string | null, number];

export interface ScriptedCall {
  /** Null for work outside every tracked call. */
  readonly name: string | null;
  readonly at: number;
  readonly steps: readonly Step[];
  /** An index into the script, whose calls are in order of their starts. */
  readonly parent?: number;
  /** The calls that it stands for; 0 if its waits were not clocked. By default, 1. */
  readonly weight?: number;
  readonly captured?: boolean;
  readonly open?: boolean;
}

/** With a `binWidth`, bins are that wide, and else exact. */
export function durationsOf(name: string, micros: readonly number[], binWidth = 0): Durations {
  const counts = new Map<number, number>();
  for (const one of micros.toSorted((a, b) => a - b)) {
    const low = binWidth > 0 ? Math.floor(one / binWidth) * binWidth : one;
    counts.set(low, (counts.get(low) ?? 0) + 1);
  }
  const low = Float64Array.from(counts.keys());
  const size = Math.floor(micros.length / 10);
  const blockMedian = (block: number) =>
    micros.slice(block * size, (block + 1) * size).sort((a, b) => a - b)[size >> 1];
  return {
    name,
    count: micros.length,
    totalMicros: micros.reduce((a, b) => a + b, 0),
    shortestMicros: micros.reduce((a, b) => Math.min(a, b), micros[0] ?? 0),
    longestMicros: micros.reduce((a, b) => Math.max(a, b), 0),
    open: 0,
    bins: { low, high: low.map((one) => one + binWidth), count: Float64Array.from(counts.values()) },
    blockMediansMicros: size >= 100 ? Array.from({ length: 10 }, (_, block) => blockMedian(block)) : [],
  };
}

const lengthOf = ({ steps }: ScriptedCall) => steps.reduce((sum, step) => sum + step[2], 0);

export function drawCalls(script: readonly ScriptedCall[], changes: Partial<Stream> = {}): ProfileData {
  const drawings = [...new Set(script.flatMap(({ steps }) => steps.flatMap((step) => step[1] ?? [])))];
  const data = draw(drawings.map((drawing) => `${drawing} x1`).join('\n'));
  const stackOf = (drawing: string | null) =>
    drawing === null ? NONE : data.streams[0].samples.stack[drawings.indexOf(drawing)];
  const calls = script.filter(({ name }) => name !== null);
  const names = [...new Set(calls.map(({ name }) => name as string))];
  const length = script.reduce((end, call) => Math.max(end, call.at + lengthOf(call)), 0);

  const stack = new Int32Array(length).fill(NONE);
  const callOfSample = new Int32Array(length).fill(NONE);
  const waits: number[][] = [];
  for (const call of script) {
    let now = call.at;
    for (const [what, drawing, ms] of call.steps) {
      if (what === 'run') {
        stack.fill(stackOf(drawing), now, now + ms);
        callOfSample.fill(calls.indexOf(call), now, now + ms);
      } else if (call.weight !== 0)
        waits.push([calls.indexOf(call), stackOf(drawing), 1000 * now, 1000 * ms]);
      now += ms;
    }
  }
  const micros = (call: ScriptedCall) => (call.open ? NaN : 1000 * lengthOf(call));
  const stream: Stream = {
    ...data.streams[0],
    durationMicros: 1000 * length,
    samples: {
      timeMicros: Float64Array.from(stack, (_, ms) => 1000 * ms + 500),
      stack,
      kind: Uint8Array.from(stack, (one) => (one === NONE ? SampleKind.idle : SampleKind.javascript)),
      state: new Uint8Array(length),
      weight: new Float64Array(length).fill(1),
      spanMicros: new Float64Array(length),
      context: Uint32Array.from(callOfSample, (call) => call + 1),
    },
    tracked: {
      durations: names.map((name) => {
        const all = calls.filter((call) => call.name === name);
        const ended = all.filter((call) => !call.open);
        return { ...durationsOf(name, ended.map(micros)), open: all.length - ended.length };
      }),
      calls: {
        name: Int32Array.from(calls, ({ name }) => names.indexOf(name as string)),
        startMicros: Float64Array.from(calls, ({ at }) => 1000 * at),
        endMicros: Float64Array.from(calls, (call) => 1000 * call.at + micros(call)),
        durationMicros: Float64Array.from(calls, micros),
        parent: Int32Array.from(calls, ({ parent }) =>
          parent === undefined ? NONE : calls.indexOf(script[parent]),
        ),
        kept: Uint8Array.from(
          calls,
          ({ weight, captured }) =>
            Kept.sampled | (weight === 0 ? 0 : Kept.clocked) | (captured ? Kept.captured : 0),
        ),
        weight: Float64Array.from(calls, ({ weight = 1 }) => weight),
      },
      waits: {
        call: Int32Array.from(waits, (wait) => wait[0]),
        stack: Int32Array.from(waits, (wait) => wait[1]),
        startMicros: Float64Array.from(waits, (wait) => wait[2]),
        durationMicros: Float64Array.from(waits, (wait) => wait[3]),
      },
      callOfSample,
    },
    ...changes,
  };
  return { ...data, streams: [stream] };
}

/** A profile with these durations and no call rows, a stream for each entry. */
export function withDurations(...streams: (Partial<Stream> & { durations: Durations[] })[]): ProfileData {
  const data = drawCalls([{ name: null, at: 0, steps: [['run', 'main:1', 1000]] }]);
  const [model] = data.streams;
  return {
    ...data,
    streams: streams.map(({ durations, ...changes }, index) => ({
      ...model,
      id: String(index),
      tracked: { ...model.tracked!, durations },
      ...changes,
    })),
  };
}

const SERVE = 'route:1@/srv/node_modules/web/index.js';

/**
 * A service in rounds of 100 ms: 19 quick orders, and a health check that waits 2 ms. Every fifth round one order
 * takes a detour of 40 ms, and the health check is stuck behind it.
 */
export function serviceScript(rounds = 20): ScriptedCall[] {
  const order = `${SERVE} > handle:2 > order`;
  return Array.from({ length: rounds }, (_, round): ScriptedCall[] => {
    const [at, isSlow] = [100 * round, round % 5 === 4];
    const quick = Array.from({ length: 19 }, (_, index): ScriptedCall => ({
      name: 'GET /orders/:id',
      at: at + 2 * index,
      steps: [
        [
          'run',
          index % 10 === 0 ? `${order}:5 > render:3` : `${SERVE} > send:9@/srv/node_modules/web/index.js`,
          1,
        ],
      ],
    }));
    const health: ScriptedCall = {
      name: 'GET /health',
      at: at + 50,
      steps: [
        ['run', `${SERVE} > health:2`, 1],
        [
          'wait',
          'await health:3 > await ping:7 > await query:4@/srv/node_modules/db/index.js',
          isSlow ? 41 : 2,
        ],
      ],
    };
    const detour: ScriptedCall = {
      name: 'GET /orders/:id',
      at: at + 51,
      steps: [
        ['run', `${order}:4 > rebuild:2 > parse:8`, 22],
        ['run', `${order}:4 > rebuild:3 > render:3`, 18],
        ['run', `${order}:5 > render:3`, 1],
      ],
    };
    return [...quick, health, ...(isSlow ? [detour] : [])];
  }).flat();
}
