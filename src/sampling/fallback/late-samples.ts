import type { V8Profile } from '../../wire/v8-profile';

/**
 * Adds the samples that V8 took just before a profile began. V8 files a sample about one period after taking it, so
 * the profile before had ended by then. This one counts it among a node's hits, but does not list it.
 */
export function withLateSamples(
  profile: V8Profile,
  nodes: readonly { readonly id: number; readonly hitCount?: number }[],
): V8Profile {
  const listed = new Map<number, number>();
  for (const id of profile.samples) listed.set(id, (listed.get(id) ?? 0) + 1);
  const late = nodes.flatMap(({ id, hitCount = 0 }) =>
    new Array<number>(Math.max(hitCount - (listed.get(id) ?? 0), 0)).fill(id),
  );
  return {
    ...profile,
    samples: late.concat(profile.samples),
    deltaMicros: late.map(() => 0).concat(profile.deltaMicros),
  };
}
