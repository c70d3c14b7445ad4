// The time that goes on loading modules, and the imports that ask for it.
import { addTo } from '../../base/sums';
import { type FunctionInfo, NONE } from '../../profile/model';
import { isModuleFrame } from '../../profile/module-frames';
import { isModuleLoader, ownerOf } from '../select/code-owner';
import type { Selection } from '../shares/selection';

export interface ImportHits {
  /** The `import` or `require`, as a row of `data.sites`. */
  readonly site: number;
  readonly hits: number;
}

export interface Loading {
  /** In resolving, reading, compiling and linking modules, and in running the top level of imported ones. */
  readonly hits: number;
  /**
   * Most hits first. A sample counts for one import: the innermost in the program's own code, or else the outermost.
   */
  readonly imports: readonly ImportHits[];
  readonly heaviest: ImportHits | null;
}

/** A module whose top level runs for over this share is the program itself, which a small script has started. */
const PROGRAM_SHARE = 0.5;

const Role = { other: 0, loader: 1, package: 2, program: 3 } as const;
/** In place of the function of a module's top level. */
const IN_LOADER = -2;

function roleOf(fn: FunctionInfo): number {
  const { file } = fn;
  if (file === null) return Role.other;
  if (isModuleFrame(fn) || isModuleLoader(file)) return Role.loader;
  const owner = ownerOf(file);
  return owner === 'node' ? Role.other : Role[owner];
}

/** If the selection is only a part of a run, `allHits` are those of the whole. */
export function loadingOf(
  { data, tree, facts, totals, tally, streams }: Selection,
  allHits = tally.samples,
): Loading {
  const roles = Uint8Array.from(data.functions, roleOf);
  const entryScripts = new Set(streams.map(({ main }) => main));
  const count = roles.includes(Role.loader) ? tree.frame.length : 0;
  /** For each node: IN_LOADER, the function that the loader called to run an imported module, or NONE. */
  const running = new Int32Array(count);
  const importSite = new Int32Array(count);
  const hitsByModule = new Map<number, number>();
  for (let node = 0; node < count; node++) {
    const parent = tree.parent[node];
    const fn = data.frames.function[tree.frame[node]];
    const above = (running[node] = parent === NONE ? NONE : running[parent]);
    importSite[node] = parent === NONE ? NONE : importSite[parent];
    if (roles[fn] === Role.loader && above !== IN_LOADER) {
      running[node] = IN_LOADER;
      const caller = facts.lastSiteOutsideNode[node];
      if (
        caller !== NONE &&
        (importSite[node] === NONE || roles[data.sites[caller].function] === Role.program)
      )
        importSite[node] = caller;
    } else if (roles[fn] > Role.loader && above === IN_LOADER) {
      const isImported = importSite[node] !== NONE && !entryScripts.has(data.functions[fn].file ?? '');
      running[node] = isImported ? fn : NONE;
    }
    const weight = totals[node + 1] - totals[node];
    if (weight > 0 && running[node] >= 0) addTo(hitsByModule, running[node], weight);
  }

  const [program] = [...hitsByModule].find(
    ([fn, hits]) => hits > PROGRAM_SHARE * allHits && data.functions[fn].name === '',
  ) ?? [NONE];
  const hitsBySite = new Map<number, number>();
  let hits = 0;
  for (let node = 0; node < count; node++) {
    const weight = totals[node + 1] - totals[node];
    if (weight === 0 || running[node] === NONE || running[node] === program) continue;
    hits += weight;
    if (importSite[node] !== NONE) addTo(hitsBySite, importSite[node], weight);
  }
  const imports = Array.from(hitsBySite, ([site, hits]) => ({ site, hits })).sort((a, b) => b.hits - a.hits);
  return { hits, imports, heaviest: imports.at(0) ?? null };
}
