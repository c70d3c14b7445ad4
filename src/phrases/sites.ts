// What reports say about a site or a finding, before it is laid out.
import type { Finding, Gain } from '../analysis/findings/findings';
import type { Bytes } from '../analysis/shares/bytes';
import type { CallSite } from '../analysis/shares/call-sites';
import type { Speedup } from '../analysis/shares/gain';
import type { RowSubject } from '../analysis/shares/grouping';
import type { Share } from '../analysis/shares/share';
import type { SourceSite } from '../analysis/shares/source-site';
import type { Overview } from '../analysis/views/overview';
import type { FilePosition } from '../base/editor-urls';
import { fixed, percent, points, roughCount, sizeWithin } from '../base/numbers';
import { leafName } from './kinds';

export interface Paths {
  path(file: string): string;
  /** Is told what each location that is printed stands for, if it makes links of them. */
  noteLocation?(text: string, position: FilePosition): void;
}

export function locationOf(
  { file, line, column }: Pick<RowSubject, 'file' | 'line' | 'column'>,
  paths: Paths,
): string {
  if (file === null) return '';
  const text = [paths.path(file), line, column].filter((part) => part !== null).join(':');
  paths.noteLocation?.(text, { file, line, column });
  return text;
}

/** The same paths, spelled another way. Their links stay whole. */
export function respelled(paths: Paths, path: Paths['path']): Paths {
  return { path, noteLocation: (text, position) => paths.noteLocation?.(text, position) };
}

export const byLastPart = (paths: Paths) => respelled(paths, (file) => file.replace(/^.*[\\/]/s, ''));

/** A call's text, or else its function's name. Node's own zlib is named only where a stream ran it with no caller. */
export function callName({ text, file, function: name }: SourceSite): string {
  return text ?? (file === 'node:zlib' ? 'a zlib stream' : name || '(anonymous)');
}

const MOST_CANDIDATES = 6;

/** Words for how a site was seen, which stand beside its location. */
export function siteTags({ awaiting, inferred, candidates }: CallSite): string[] {
  return [awaiting && 'awaiting', inferred && 'inferred', candidates && 'call unknown'].filter(
    (tag) => typeof tag === 'string',
  );
}

/** Explains the marks that some of these sites have. Each sentence begins with a space. */
export function marksLegend(sites: readonly CallSite[]): string {
  return (
    (sites.some((site) => site.inferred) ? ' An "inferred" call was worked out from the source.' : '') +
    (sites.some((site) => site.candidates)
      ? ' With "call unknown", the source leaves several that it may be.'
      : '')
  );
}

/** The calls that a site may stand for. The site's own file needs only its last part. */
export function candidatePhrases({ file, candidates = [] }: CallSite, paths: Paths): string[] {
  const phrases = candidates
    .slice(0, MOST_CANDIDATES)
    .map((one) => locationOf(one, one.file === file ? byLastPart(paths) : paths));
  const more = candidates.length - phrases.length;
  return more > 0 ? [...phrases, `${more} more`] : phrases;
}

export const isMostlyPool = ({ kinds, hits }: CallSite) => kinds.pool > hits / 2;

/** The text to print for a site. Work that Node's own code gave to the pool has no text, and gets a name. */
export function textOf(site: CallSite): string | null {
  if (isMostlyPool(site)) return callName(site);
  // The text at a function's start is only its parameters.
  const isAtStart = site.candidates && (site.column !== null || site.text === null);
  return isAtStart
    ? `a call in ${site.function || (site.column === null ? 'the top level' : 'an anonymous function')}`
    : site.text;
}

/** Bounds are rounded outward, so that what is printed covers what was computed. */
export function intervalPhrase({ interval }: Pick<Share, 'interval'>): string {
  return `(${points(interval[0], Math.floor)}–${points(interval[1], Math.ceil)})`;
}

export function sharePhrase(share: Share): string {
  return `${percent(share.fraction)} ${intervalPhrase(share)}`;
}

export function bytesPhrase({ bytes, bytesInterval }: Bytes): string {
  return sizeWithin(bytes, bytesInterval);
}

export function hasBytes<Measured extends Partial<Bytes>>(share: Measured): share is Measured & Bytes {
  return share.bytes !== undefined;
}

export const typeName = (type: string | null) => type ?? '(unknown)';

export const objectsPhrase = (objects: number | null) => (objects === null ? 'unknown' : roughCount(objects));

/** What removing it would save: bytes, or time. */
export function gainPhrase(gain: Gain, of: Overview['speedupOf']): string {
  return hasBytes(gain) ? bytesPhrase(gain) : speedupPhrase(gain, of);
}

export function speedupPhrase(
  { speedup, speedupInterval: [low, high] }: Speedup,
  of: Overview['speedupOf'],
): string {
  const gain = of === 'run' ? 'faster' : `less ${of}`;
  const decimals = low < 2 ? 2 : low < 10 ? 1 : 0;
  const least = fixed(low, decimals, Math.floor);
  if (speedup === null || high === null) return `at least ${least}× ${gain}`;
  return `${fixed(speedup, decimals)}× ${gain} (${least}–${fixed(high, decimals, Math.ceil)})`;
}

/** Findings are numbered in order. `=` marks those that the samples cannot tell from a neighbour. */
export function numberOf(findings: readonly Finding[], index: number): string {
  const isTied = findings.some(({ rank }, other) => other !== index && rank === findings[index].rank);
  return `${index + 1}${isTied ? '=' : '.'}`;
}

/** The gain from the first two findings, the first three, and all. */
export function jointPhrases(findings: readonly Finding[], of: Overview['speedupOf']): string[] {
  return [...new Set([2, 3, findings.length])]
    .filter((count) => count > 1 && count <= findings.length)
    .map((count) => {
      const { joint } = findings[count - 1];
      const which = `${hasBytes(joint) ? 'Findings' : 'Fixing'} 1 ${count === 2 ? 'and' : 'to'} ${count}`;
      return `${which} together: ${sharePhrase(joint)}, ${gainPhrase(joint, of)}.`;
    });
}

/** What a row or a frame is called. Empty for a file or a line, whose location says it all. */
export function nameOf({ function: name, kind, file, package: owner }: RowSubject): string {
  if (kind === 'omitted' || kind === 'unreadable') return `(${kind} frames)`;
  if (kind !== 'javascript') return leafName({ kind, name: name ?? '', library: null });
  if (name !== null) return name || '(anonymous)';
  if (file !== null) return '';
  return owner === 'node:' ? "(Node's own code)" : (owner ?? '(your code)');
}
