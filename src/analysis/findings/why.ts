// Why V8 is slow at a finding, and the large causes that no finding shows.
import { percent, plural } from '../../base/numbers';
import { CauseHits, type HitsByTier } from '../shares/cause-hits';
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

export function whyAt(selection: Selection, site: number, hits: number, nodeFrames: boolean): Why {
  const counts = CauseHits.of(selection);
  if (!counts.areRecorded) return {};
  const least = Math.max(FEWEST_HITS, PART_OF_FINDING * hits);
  return {
    why: causeRowsOf(selection, { nodeFrames }, site).filter(({ total }) => total.hits >= least),
    tiers: counts.tiersBelow(site),
  };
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
