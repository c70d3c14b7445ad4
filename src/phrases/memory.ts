// What reports say about leaks and about memory as a whole.
import type { MemorySite } from '../analysis/memory/blame';
import type { Leak } from '../analysis/memory/leaks';
import type { MemoryAccount } from '../analysis/memory/memory-account';
import type { Resident } from '../analysis/memory/resident';
import { duration, percent, size, sizeWithin } from '../base/numbers';
import { clip } from '../base/printable';
import { LONGEST_NAME } from './kinds';
import type { Detail } from './finding-details';
import { locationOf, type Paths } from './sites';

const MOST_TYPES = 3;
/** Below this many bytes a second, a rate reads better by the minute. */
const SLOW_LEAK = 100_000;

export function memorySiteLocation(site: MemorySite, paths: Paths): string {
  return locationOf({ ...site, line: site.line ?? site.functionLine }, paths);
}

/** The call's text, or else what is known in its place. */
export function memorySiteName({ line, text, function: name }: MemorySite): string {
  if (line !== null) return text ?? (name && `in ${name}`);
  return `somewhere in ${name || 'an anonymous function'}`;
}

export function leakRatePhrase({ bytesPerSecond, interval: [low, high] }: Leak): string {
  const [seconds, unit] = bytesPerSecond < SLOW_LEAK ? [60, 'minute'] : [1, 'second'];
  return `${sizeWithin(seconds * bytesPerSecond, [seconds * low, seconds * high])} a ${unit}`;
}

/** The same phrase in three parts, as in "12.0 MB", "(10.3–15.1)" and "a second". */
export function leakRateParts(leak: Leak): { amount: string; interval: string; per: string } {
  const [amount, interval, per] = leakRatePhrase(leak).split(/ (\(.*\)) /);
  return { amount, interval, per };
}

export function leakDetails({ types, retainedBytes, mostlyAt, holder }: Leak, paths: Paths): Detail[] {
  const typePhrases = types
    .slice(0, MOST_TYPES)
    .map(
      ({ name, fraction }) => `${clip(name, LONGEST_NAME)}${types.length > 1 ? ` ${percent(fraction)}` : ''}`,
    );
  const detail = (label: string, phrases: string[]) =>
    phrases.length > 0 ? [{ label, phrases, separator: ' · ' }] : [];
  return [
    ...detail('alive', [size(retainedBytes), ...typePhrases]),
    ...detail(
      'mostly',
      mostlyAt
        ? [`${clip(memorySiteName(mostlyAt), LONGEST_NAME)} (${memorySiteLocation(mostlyAt, paths)})`]
        : [],
    ),
    ...detail('held by', holder === null ? [] : [holder]),
  ];
}

/** What to say in place of a list of leaks. Empty if a leak cannot be ruled out, as a notice then says why. */
export function noLeakSentences({ judgedMs, notices }: MemoryAccount): string[] {
  const isSure = judgedMs > 0 && !notices.some(({ code }) => code === 'freed-at-end');
  return isSure ? [`No leak: no site's surviving bytes kept growing over ${duration(judgedMs)}.`] : [];
}

export function allocationSentence({ allocatedBytes, collectionMs }: MemoryAccount): string {
  return `${size(allocatedBytes)} was allocated${collectionMs === null ? '' : `, and collections took ${duration(collectionMs)}`}.`;
}

export function residentSentence({
  residentBytes,
  heapBytes,
  sampledBytes,
  sampledOffHeapBytes,
}: Resident): string {
  const opening = `At its last full collection the process had ${size(residentBytes)} resident.`;
  const buffers = sampledOffHeapBytes > 0 ? `, of which ${size(sampledOffHeapBytes)} is in buffers` : '';
  if (sampledBytes > residentBytes)
    return `${opening} The samples stand for ${size(sampledBytes)}${buffers}, as pages that were never written are not resident.`;
  return (
    `${opening} The samples explain ${size(sampledBytes)} (${percent(sampledBytes / residentBytes)})${buffers}. ` +
    `V8's heap held ${size(heapBytes)} in all. The rest is Node's own code, free room in the heap, and native memory.`
  );
}
