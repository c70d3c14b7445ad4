// Divides samples by kind and by thread state.
import { isWork, SampleKind, ThreadState } from '../../profile/records';
import type { Tally } from '../select/tally';

/** Samples by what was running. */
export type HitsByKind = Record<
  'javascript' | 'builtin' | 'native' | 'regexp' | 'wasm' | 'gc' | 'compile' | 'pool',
  number
>;
/** Samples by what the operating system was doing with the thread. */
export type HitsByState = Record<'user' | 'kernel' | 'blocked' | 'waitingForCpu' | 'unknown', number>;

const KINDS = Object.entries(SampleKind).filter(([, kind]) => isWork(kind));
const STATES = Object.entries(ThreadState);

/** Measures the rows of a tally at which `column` holds `value`. */
type Measure<Value> = (column: Uint8Array, value: number) => Value;

export function mapValues<Key extends string, From, To>(
  record: Record<Key, From>,
  convert: (value: From) => To,
): Record<Key, To> {
  const result = {} as Record<Key, To>;
  for (const key in record) result[key] = convert(record[key]);
  return result;
}

function measureEach<Name extends string, Value>(
  values: [string, number][],
  column: Uint8Array,
  measure: Measure<Value>,
) {
  const entries = values.map(([name, value]) => [name, measure(column, value)]);
  return Object.fromEntries(entries) as Record<Name, Value>;
}

/** Measures the tally's rows of each kind. */
export function byKind<Value>(tally: Tally, measure: Measure<Value>): Record<keyof HitsByKind, Value> {
  return measureEach(KINDS, tally.kind, measure);
}

/** Measures the tally's rows in each state. */
export function byState<Value>(tally: Tally, measure: Measure<Value>): Record<keyof HitsByState, Value> {
  return measureEach(STATES, tally.state, measure);
}

/** The weight of the tally's rows at which `column` holds `value`. */
export function weightWhere({ weight }: Tally, column: Uint8Array, value: number): number {
  let sum = 0;
  for (let row = column.indexOf(value); row >= 0 && row < weight.length; row++)
    if (column[row] === value) sum += weight[row];
  return sum;
}
