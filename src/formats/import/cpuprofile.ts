// V8's .cpuprofile: `Profiler.Profile` of the inspector's protocol, and the nested layout that came before it.
import * as v from 'valibot';
import * as checks from './checks';
import type { LocalSources } from './local-sources';
import { timesOfDeltas, type V8Recording, writeV8Recording } from './v8-recording';
import { FlatNode, flatten } from './v8-tree';

const { finite, malformed, numbers } = checks;

const FORMAT = 'as a .cpuprofile';

const File = v.object({
  nodes: v.optional(v.pipe(v.array(FlatNode), v.nonEmpty())),
  head: v.optional(v.unknown()),
  startTime: v.nullish(finite, 0),
  endTime: v.nullish(finite, 0),
  samples: v.nullish(numbers, []),
  timeDeltas: v.nullish(numbers, []),
  timestamps: v.nullish(numbers, []),
  profiler: checks.exportNote,
});

/** `format` is for errors, since a trace can hold such a profile too. */
export function parseCpuProfile(json: unknown, input: string, format: string): V8Recording {
  const file = checks.parseShape(File, json, input, format);
  const { nodes, samples, timeDeltas, timestamps } = file;
  // The nested layout gives these two in seconds.
  const [startMicros, endMicros] = [file.startTime, file.endTime].map((time) => (nodes ? time : 1e6 * time));
  const times =
    timeDeltas.length > 0
      ? timesOfDeltas(timeDeltas)
      : Float64Array.from(timestamps, (time) => time - startMicros);
  if (times.length > 0 && times.length < samples.length)
    throw malformed(input, format, `it has ${samples.length} samples, but times for only ${times.length}`);
  return {
    nodes: nodes ?? flatten(file.head, input, format),
    samples,
    times: times.subarray(0, samples.length),
    startMicros,
    durationMicros: endMicros > startMicros ? endMicros - startMicros : 0,
    exportNote: file.profiler,
  };
}

export function importCpuProfile(json: unknown, input: string, sources?: LocalSources): Uint8Array[] {
  return [
    writeV8Recording(parseCpuProfile(json, input, FORMAT), input, FORMAT, { format: 'cpuprofile', sources }),
  ];
}
