// The limits and the checks of shape that the importers share.
import * as v from 'valibot';
import { ProfilerError } from '../../base/errors';
import { MEMORY_METRICS } from '../../profile/memory';
import { UNKNOWNS } from '../../profile/model';
import { pastLimit, RECORD_LESS, tooLarge } from '../refusals';

/** Stated in docs/reference/exchange.md. They keep what a file becomes in memory within a default heap. */
const IMPORT_LIMITS = {
  'JSON values': 40_000_000,
  'JSON objects and arrays': 5_000_000,
  'levels of JSON nesting': 25_000,
  'pprof messages': 5_000_000,
  'frames in a stack': 100_000,
  'frames in all stacks': 100_000_000,
  'distinct stacks': 5_000_000,
  'distinct frames': 1_000_000,
  'characters in the names of frames': 200_000_000,
  lines: 10_000_000,
  profiles: 10_000,
  microseconds: 1e15,
  bytes: 1e15,
} as const;

type Limit = keyof typeof IMPORT_LIMITS;

/** A shorter recording would go past these too. */
const NOT_OF_LENGTH = new Set<Limit>([
  'levels of JSON nesting',
  'frames in a stack',
  'profiles',
  'microseconds',
]);

export function checkLimit(input: string, what: Limit, count: number, advice = RECORD_LESS): void {
  if (count <= IMPORT_LIMITS[what]) return;
  throw tooLarge(input, pastLimit(IMPORT_LIMITS[what], what), NOT_OF_LENGTH.has(what) ? undefined : advice);
}

export function malformed(input: string, format: string, fault: string): ProfilerError {
  return new ProfilerError('ERR_PROFILER_FILE_DAMAGED', `${input} is not valid ${format}: ${fault}.`);
}

export function has<Key extends string>(value: unknown, key: Key): value is Record<Key, unknown> {
  return typeof value === 'object' && value !== null && key in value;
}

export const finite = v.pipe(v.number(), v.finite());
export const integer = v.pipe(v.number(), v.safeInteger());
export const natural = v.pipe(integer, v.minValue(0));
/** A number of bytes or objects. An estimate can be a fraction. */
export const amount = v.pipe(finite, v.minValue(0));
/** A line or a column. Tools write 0, -1 or null for an unknown one. */
export const coordinate = v.nullish(v.pipe(integer, v.maxValue(2 ** 31)), -1);
export const optionalText = v.nullish(v.string(), '');
/** An array of finite numbers. It is checked without being copied, since such arrays are the bulk of a file. */
export const numbers = v.custom<number[]>(
  (value) => Array.isArray(value) && value.every(Number.isFinite),
  'a list of numbers',
);

/**
 * The `profiler` member that our own exports add to JSON formats. With it, importing an export claims no more than
 * was known.
 */
export const exportNote = v.optional(
  v.object({
    unknown: v.optional(v.array(v.picklist(UNKNOWNS)), []),
    period: v.optional(v.pipe(finite, v.gtValue(0))),
    metric: v.optional(v.picklist(MEMORY_METRICS)),
    gap: v.optional(amount),
  }),
);

export function parseShape<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
  input: string,
  format: string,
): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const fault = issue.input === undefined ? 'is missing' : `cannot be ${issue.received.slice(0, 40)}`;
  throw malformed(input, format, `"${v.getDotPath(issue) ?? 'a node'}" ${fault}`);
}
