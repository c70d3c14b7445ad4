// Where calls are inferred from the source, one site stands for all the unknown calls of a function. An edit can move
// a call into that site or out of it, and so can a script that only some runs sampled. Its time would then read as gone
// from one site and new at the other. So a call that is unknown in any run is made unknown in all.
import { NONE, type ProfileData, type SiteInfo } from '../../profile/model';
import { functionKey } from './matched-sites';
import { CallNames, standsForCalls } from './matching';
import { mapSides, type RunInput, type Sides } from './runs';

/** One function of one profile. */
interface Calls {
  /** The site that stands for its unknown calls, and the names that those call. */
  unknown?: { readonly site: number; readonly names: readonly string[] };
  /** The name that each of its other sites calls. */
  readonly placed: Map<number, string>;
}

function callsByFunction({ sites, functions }: ProfileData, names: CallNames): Map<number, Calls> {
  const found = new Map<number, Calls>();
  sites.forEach((site, index) => {
    if (!site.inference) return;
    const calls: Calls = found.get(site.function) ?? { placed: new Map() };
    found.set(site.function, calls);
    if (standsForCalls(site, functions[site.function]))
      calls.unknown = {
        site: index,
        names: site.inference.candidates.flatMap((at) => names.at(site, at) ?? []),
      };
    else if (site.column !== null) calls.placed.set(index, names.at(site, site) ?? '');
  });
  return found;
}

/** For a function that had no unknown call in this profile. */
function siteForUnknownCalls({ sites, functions }: ProfileData, moved: readonly number[]): SiteInfo {
  const first = sites[moved[0]];
  const { name, line, column } = functions[first.function];
  const isTopLevel = name === '' && line === 1 && column === 1;
  const candidates = moved
    .map((site) => sites[site])
    .map(({ file, line, column }) => ({ file, line, column }));
  return {
    ...first,
    line: line ?? 1,
    column: isTopLevel ? null : column,
    text: () => null,
    extent: () => null,
    inference: { isInferred: false, candidates, hidesCall: false },
  };
}

export function withSameUnknownCalls(sides: Sides<readonly RunInput[]>): Sides<readonly RunInput[]> {
  const names = new CallNames();
  const profiles = new Set([...sides.before, ...sides.after].map(({ data }) => data));
  const callsIn = new Map([...profiles].map((data) => [data, callsByFunction(data, names)]));
  const keyOf = ({ functions }: ProfileData, fn: number) =>
    functionKey(functions[fn].file ?? '', functions[fn].name);

  // A call with a site of its own, which is also a candidate for some other callee, has not moved.
  const onlyUnknown = new Set<string>();
  const mixed = new Set<string>();
  for (const [data, byFunction] of callsIn) {
    for (const [fn, { unknown, placed }] of byFunction) {
      const own = new Set(placed.values());
      for (const name of unknown?.names ?? [])
        if (!own.has(name)) onlyUnknown.add(`${name} ${keyOf(data, fn)}`);
      // With one name, the unknown calls are matched to the placed one, which keeps its text.
      if (new Set(unknown?.names).size > 1) mixed.add(keyOf(data, fn));
    }
  }
  if (mixed.size === 0) return sides;

  const changed = new Map<ProfileData, ProfileData>();
  for (const [data, byFunction] of callsIn) {
    const sites = [...data.sites];
    const targets = new Map<number, number>();
    for (const [fn, { unknown, placed }] of byFunction) {
      const key = keyOf(data, fn);
      const moved = [...placed].flatMap(([site, name]) => (onlyUnknown.has(`${name} ${key}`) ? site : []));
      if (moved.length === 0 || !mixed.has(key)) continue;
      const target = unknown?.site ?? sites.push(siteForUnknownCalls(data, moved)) - 1;
      for (const site of moved) targets.set(site, target);
    }
    if (targets.size === 0) continue;
    const site = data.frames.site.map((one) => (one === NONE ? one : (targets.get(one) ?? one)));
    changed.set(data, { ...data, sites, frames: { ...data.frames, site } });
  }
  return mapSides(sides, (runs) => runs.map((run) => ({ ...run, data: changed.get(run.data) ?? run.data })));
}
