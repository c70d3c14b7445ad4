import { originOf } from '../../../html/activity';
import { frameOfMemorySite, sourceOfLeak } from '../../../html/opening';
import { appliedIn } from '../../applied-filters';
import type { Asking } from '../asking';

const FIRST_ALLOCATORS = 8;

/** Null if no allocations were recorded in the chosen time and threads. */
export function memoryView(asking: Asking) {
  const { profile, scope, state, frames } = asking;
  const { threads } = profile.scope(appliedIn(state)).status.overview;
  if (threads.every(({ durationMs }) => durationMs === 0)) return null;
  const top = asking.kept('allocators', FIRST_ALLOCATORS);
  const account = scope.ask('memory', { top });
  for (const { site } of [...account.allocators, ...account.live.sites])
    if (site.line !== null) frames.set(site, frameOfMemorySite(scope.data, site));
  return {
    top,
    account,
    origin: originOf(scope.data.streams),
    leakSources: account.leaks.map((leak) => sourceOfLeak(scope.data, leak)),
  };
}
