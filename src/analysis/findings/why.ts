// Why V8 is slow at a finding, and the large causes that no finding shows.
import { percent, plural } from '../../base/numbers';
import { Cause } from '../../profile/causes';
import { CauseHits, type HitsByTier } from '../shares/cause-hits';
import type { SiteTable } from '../shares/call-sites';
import type { Selection } from '../shares/selection';
import { type CauseRow, causeRowsOf } from '../views/causes';
import type { Remark } from './remark';

/** A finding has these keys only if the profile recorded causes and tiers. */
export interface Why {
  /** The causes of a large part of its time, largest first. */
  why?: CauseRow[];
  /** Its samples in JavaScript, by what ran it. */
  tiers?: HitsByTier;
}

const PART_OF_FINDING = 0.2;
const FEWEST_HITS = 5;
/** A cause gets a remark when its share is surely above this. */
const LARGE_SHARE = 0.04;
const BUILDS_FORMATTER = /^(?:new )?Intl\.\w+\(/;
const USES_FORMATTER = /\.format\w*\(/;

export function whyAt(selection: Selection, site: number, hits: number, nodeFrames: boolean): Why {
  const counts = CauseHits.of(selection);
  if (!counts.areRecorded) return {};
  const least = Math.max(FEWEST_HITS, PART_OF_FINDING * hits);
  return {
    why: causeRowsOf(selection, { nodeFrames }, site).filter(({ total }) => total.hits >= least),
    tiers: counts.tiersBelow(site),
  };
}

/**
 * A formatter puts off much of its building until its first use, which may then take longer than its constructor. Both
 * are cured at the constructor, so that site is moved before the others with this cause.
 */
export function withFormatterBuilderFirst({ selection, hits }: SiteTable, sites: number[]): number[] {
  if (!CauseHits.of(selection).byCause.has(Cause['formatter-per-call'])) return sites;
  const building = sites.filter((site) =>
    whyAt(selection, site, hits[site], false).why?.some(({ cause }) => cause === 'formatter-per-call'),
  );
  const textOf = (site: number) => selection.data.sites[site].text() ?? '';
  const builder = building.find((site) => BUILDS_FORMATTER.test(textOf(site)));
  if (builder === undefined || !USES_FORMATTER.test(textOf(building[0])) || builder === building[0])
    return sites;
  return sites.filter((site) => site !== builder).toSpliced(sites.indexOf(building[0]), 0, builder);
}

/** One for each large cause of which the findings show under half. */
export function causeRemarks(selection: Selection, findings: readonly Why[]): Remark[] {
  if (!CauseHits.of(selection).areRecorded) return [];
  const shown = findings.flatMap(({ why = [] }) => why);
  return causeRowsOf(selection, {}).flatMap(({ cause, title, cure, total, siteCount }) => {
    const shownHits = shown.reduce((sum, row) => (row.cause === cause ? sum + row.total.hits : sum), 0);
    if (total.interval[0] <= LARGE_SHARE || shownHits >= total.hits / 2) return [];
    const message = `${percent(total.fraction)} of the time, at ${plural(siteCount, 'site')}, has one cause: ${title}. ${cure} --by cause shows where.`;
    return [{ code: 'cause', message, fraction: total.fraction }];
  });
}
