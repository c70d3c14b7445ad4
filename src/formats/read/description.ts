// Checks the JSON description that every stream starts with.
import * as v from 'valibot';
import { METRICS } from '../../profile/memory';
import { type StreamDescription, UNKNOWNS } from '../../profile/model';
import { damaged } from '../refusals';

const whole = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const text = v.pipe(
  v.nullish(v.string()),
  v.transform((value) => value ?? undefined),
);

const Description = v.object({
  engine: v.string(),
  engineReason: text,
  unknown: v.optional(v.array(v.picklist(UNKNOWNS))),
  sampleWeight: v.optional(v.pipe(whole, v.minValue(1))),
  columnOf: text,
  rate: v.pipe(v.number(), v.minValue(1e-3), v.maxValue(1e6)),
  clock: v.optional(v.picklist(['wall', 'cpu']), 'wall'),
  sources: v.optional(v.boolean(), true),
  host: text,
  pid: whole,
  parentPid: v.optional(whole),
  threadId: whole,
  startedAt: v.pipe(v.number(), v.finite()),
  node: text,
  platform: text,
  arch: text,
  cwd: text,
  main: text,
  home: text,
  run: text,
  until: text,
  track: v.optional(v.array(v.string())),
  counting: v.optional(v.boolean()),
  traces: v.optional(v.boolean()),
  series: text,
  part: v.optional(whole),
  rotate: v.optional(v.pipe(v.number(), v.finite(), v.minValue(0))),
  memoryGap: v.optional(v.pipe(whole, v.minValue(1))),
  metrics: v.optional(v.pipe(v.array(v.picklist(METRICS)), v.nonEmpty())),
  memoryReason: text,
  optimizes: v.optional(v.boolean()),
  turns: v.optional(v.boolean()),
  followsPool: v.optional(v.boolean()),
  iterations: v.optional(v.pipe(whole, v.minValue(1))),
});

const DescriptionJson = v.pipe(v.string(), v.parseJson(), Description);

export function parseDescription(json: string, input: string): StreamDescription {
  const parsed = v.safeParse(DescriptionJson, json);
  if (parsed.success) return parsed.output;
  const key = v.getDotPath(parsed.issues[0]);
  throw damaged(input, `a stream's description ${key ? `has no valid "${key}"` : 'is not a JSON object'}`);
}
