// The labelled lines under a finding, such as `from:` and `why:`.
import type { Finding } from '../analysis/findings/findings';
import { ownerOf } from '../analysis/select/code-owner';
import type { CallSite } from '../analysis/shares/call-sites';
import type { RowSubject } from '../analysis/shares/grouping';
import type { Share } from '../analysis/shares/share';
import type { Overview } from '../analysis/views/overview';
import { percent } from '../base/numbers';
import { clip } from '../base/printable';
import { OWN_SCHEME } from '../profile/own-files';
import { isPoolFrame } from '../profile/pool';
import { kindPhrases, leafPhrases, LONGEST_NAME, statePhrases, tierPhrases } from './kinds';
import { byLastPart, candidatePhrases, isMostlyPool, locationOf, type Paths, typeName } from './sites';

/** A part of a site's time is worth a mention from this share of the site, and of all samples. */
const NOTABLE_IN_SITE = 0.1;
const NOTABLE_IN_ALL = 0.005;
/** A site's tiers are given if this share of it is JavaScript that was not optimized. */
const UNOPTIMIZED_IN_SITE = 0.25;
const MOST_BELOW = 3;
const NEAREST_CALLERS = 4;
const LONGEST_INNER_TEXT = 60;

/** Zeroes the parts that are no larger in a site than in the whole run, which the report gives once. */
function unusual<Name extends string>(
  inSite: Record<Name, number>,
  inAll: Record<Name, number>,
  site: Share,
) {
  const parts = { ...inSite };
  for (const name in parts) {
    const isMost = name !== 'waitingForCpu' && parts[name] >= site.hits / 2;
    if (!isMost && parts[name] < 1.5 * site.fraction * inAll[name]) parts[name] = 0;
  }
  return parts;
}

/** A file that was named just before needs only its last part to be recognized. */
function stepPhrase(
  step: Pick<RowSubject, 'function' | 'file' | 'line' | 'column'>,
  siteFile: string,
  paths: Paths,
): string {
  const location = locationOf(step, step.file === siteFile ? byLastPart(paths) : paths);
  return step.function ? `${clip(step.function, LONGEST_NAME)} (${location})` : location;
}

/** Nearest caller first. If those are all in packages, the program's nearest call follows. */
function pathPhrases({ path, site }: Finding, samples: number, paths: Paths): string[] {
  const steps = path
    .toReversed()
    .filter((step, index) => index === 0 || step.hits >= NOTABLE_IN_SITE * site.hits);
  const own =
    ownerOf(site.file) === 'program' ? 0 : steps.findIndex((step) => ownerOf(step.file) === 'program');
  const phrases = steps.slice(0, NEAREST_CALLERS).map((step, index) => {
    const isPartial = step.hits < (1 - NOTABLE_IN_SITE) * (index === 0 ? site : steps[index - 1]).hits;
    const isNameEnough = index > 0 && index !== own && step.function !== '';
    const name = isNameEnough ? clip(step.function, LONGEST_NAME) : stepPhrase(step, site.file, paths);
    return isPartial ? `${name} ${percent(step.hits / samples)}` : name;
  });
  if (own >= NEAREST_CALLERS)
    phrases.push(`${own > NEAREST_CALLERS ? '… ‹ ' : ''}${stepPhrase(steps[own], site.file, paths)}`);
  return phrases;
}

export interface Detail {
  readonly label: string;
  readonly phrases: readonly string[];
  readonly separator: string;
}

export function candidateDetails(site: CallSite, paths: Paths): Detail[] {
  return site.candidates
    ? [{ label: 'may be', phrases: candidatePhrases(site, paths), separator: ' · ' }]
    : [];
}

/** Nothing if the import's own text names them all. */
function loadedPhrases({ loads = [], site }: Finding, least: number, samples: number): string[] {
  const large = loads.filter(({ hits }) => hits >= least);
  if (large.every((one) => site.text?.includes(one.package))) return [];
  return large.map((one) => `${clip(one.package, LONGEST_NAME)} ${percent(one.hits / samples)}`);
}

/** A line for each site inside a finding. Among the many modules of an import, only a large one is worth it. */
function insideDetails({ inside = [], site, loads }: Finding, { samples }: Overview, paths: Paths): Detail[] {
  return inside
    .filter(({ hits }) => !loads || hits >= NOTABLE_IN_SITE * site.hits)
    .map((inner) => ({
      label: 'inside',
      phrases: [
        `${percent(inner.hits / samples)} ${clip(inner.text ?? '', LONGEST_INNER_TEXT)}`.trimEnd(),
        stepPhrase(inner, site.file, paths),
      ],
      separator: ' · ',
    }));
}

/** Why V8 is slow there. A cause that an `earlier` finding has explained is only named. */
function whyDetails({ site, why = [] }: Finding, paths: Paths, earlier: readonly Finding[]): Detail[] {
  return why.map(({ cause, title, reason, cure, total, sites }) => {
    const largest = sites.at(0);
    const isElsewhere =
      largest &&
      largest.total.hits > total.hits / 2 &&
      locationOf(largest, paths) !== locationOf(site, paths);
    const isExplained = earlier.some((other) => other.why?.some((row) => row.cause === cause));
    const where = isElsewhere ? `, in ${stepPhrase(largest, site.file, paths)}` : '';
    return {
      label: 'why',
      phrases: [`${title}, ${percent(total.fraction)}${where}.${isExplained ? '' : ` ${reason} ${cure}`}`],
      separator: ' ',
    };
  });
}

/** The details that even a finding in brief has. */
export function briefDetailsOf(
  finding: Finding,
  overview: Overview,
  paths: Paths,
  earlier: readonly Finding[],
): Detail[] {
  return [...whyDetails(finding, paths, earlier), ...insideDetails(finding, overview, paths)];
}

export function detailsOf(
  finding: Finding,
  overview: Overview,
  paths: Paths,
  earlier: readonly Finding[] = [],
): Detail[] {
  const { site, below, leaves, addedHits, ownHits = site.hits, types = [], unplaced = [] } = finding;
  const { samples } = overview;
  const least = Math.max(2, NOTABLE_IN_SITE * site.hits, NOTABLE_IN_ALL * samples);
  const list = (label: string, phrases: string[], separator = ' · ') =>
    phrases.length > 0 ? [{ label, phrases, separator }] : [];
  const inside = insideDetails(finding, overview, paths);
  // Where in Node a job is queued or a module is loaded tells nothing of why that is slow. Nor do our own wrappers.
  const hidesNode = finding.loads !== undefined || isMostlyPool(site);
  const ends = below
    .filter(({ file }) => !file.startsWith(OWN_SCHEME) && !(hidesNode && ownerOf(file) === 'node'))
    .filter((step, index) => step.hits >= (index === 0 && !hidesNode ? 2 : least))
    .slice(0, MOST_BELOW);
  const kinds = [
    ...kindPhrases(unusual(site.kinds, overview.kinds, site), least, samples),
    ...statePhrases(unusual(site.states, overview.states, site), least, samples),
  ];
  const { tiers } = finding;
  const isUnoptimized =
    tiers && tiers.interpreter + tiers.baseline >= Math.max(least, UNOPTIMIZED_IN_SITE * site.hits);
  return [
    ...whyDetails(finding, paths, earlier),
    ...list(
      'adds',
      site.hits - addedHits >= least && !overview.metric
        ? [`${percent(addedHits / samples)} to the findings above`]
        : [],
    ),
    ...list(
      'self',
      site.hits - ownHits >= least
        ? [`${percent(ownHits / samples)}, and the rest is from other lines below it`]
        : [],
    ),
    ...list('from', pathPhrases(finding, samples, paths), ' ‹ '),
    ...list('loads', loadedPhrases(finding, least, samples)),
    ...inside,
    ...list(
      'into',
      inside.length > 0
        ? []
        : ends.map((step) => `${stepPhrase(step, site.file, paths)} ${percent(step.hits / samples)}`),
    ),
    ...list('time', overview.metric ? [] : kinds),
    ...list('tier', isUnoptimized ? tierPhrases(tiers, least, samples) : []),
    ...list(
      'unplaced',
      unplaced
        .filter(({ hits }) => hits >= least)
        .slice(0, MOST_BELOW)
        .map(
          (one) => `in ${clip(one.function || '(anonymous)', LONGEST_NAME)} ${percent(one.hits / samples)}`,
        ),
    ),
    ...list(
      'type',
      types
        .filter(({ type }) => type !== null || types.length > 1)
        .filter(({ total }) => total.hits >= NOTABLE_IN_SITE * site.hits)
        .map(({ type, total }) => `${clip(typeName(type), LONGEST_NAME)} ${percent(total.fraction)}`),
    ),
    ...list(
      'runs',
      leafPhrases(
        leaves.filter((leaf) => !isPoolFrame(leaf)),
        least,
        samples,
      ),
    ),
    ...(finding.advice ?? []).flatMap(({ message }) => list('hint', [message])),
  ];
}
