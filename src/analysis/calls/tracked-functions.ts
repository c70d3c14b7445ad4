import type { FunctionInfo, ProfileData } from '../../profile/model';

/** A file's name without its folder and extension, which a build is likely to keep. */
const stemOf = (path: string) => path.replace(/^.*[\\/]|\.[^.\\/]*$/g, '');
/** `total` for `Cart.total` or `get total`, and `Cart` for `Cart.constructor`. */
const ownNameOf = (name: string) => name.replace(/\.constructor$/, '').replace(/^.*[. ]/, '');

function keyOf({ file, name }: Pick<FunctionInfo, 'file' | 'name'>): string {
  return `${stemOf(file ?? '')}:${ownNameOf(name)}`;
}

/**
 * For each row of `functions`, whether its calls are tracked. A function given to `track()` is known by the wrapper
 * that calls it. A `file:function` target has no wrapper, so it is recognized by the name of its calls.
 */
export function trackedFunctionsOf({ functions, streams, trackedFunctions }: ProfileData): boolean[] {
  const targets = new Set<string>();
  for (const { name } of streams.flatMap(({ tracked }) => tracked?.durations ?? [])) {
    const colon = name.lastIndexOf(':');
    if (colon > 0) targets.add(keyOf({ file: name.slice(0, colon), name: name.slice(colon + 1) }));
  }
  const wrapped = new Set(trackedFunctions);
  return functions.map((info, row) => wrapped.has(row) || (targets.size > 0 && targets.has(keyOf(info))));
}
