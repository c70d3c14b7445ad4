// The time that goes on loading modules, and the imports that ask for it.
import { addTo } from '../../base/sums';
import { type FunctionInfo, NONE } from '../../profile/model';
import { isModuleFrame } from '../../profile/module-frames';
import { isModuleLoader, ownerOf, packageOf } from '../select/code-owner';
import type { SiteTable } from '../shares/call-sites';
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

/** The samples that end at one node of the tree, in loading. */
interface LoadingSamples {
  readonly node: number;
  readonly hits: number;
  /** The import that they count for, or NONE. */
  readonly site: number;
  /** IN_LOADER, or the function that the loader called to run an imported module. */
  readonly running: number;
}

/** `counts` says which of the program's imports take samples from the imports above them. */
function loadingSamples(
  { data, tree, facts, totals, streams }: Selection,
  allHits: number,
  counts: (site: number) => boolean,
): LoadingSamples[] {
  const roles = Uint8Array.from(data.functions, roleOf);
  const entryScripts = new Set(streams.map(({ main }) => main));
  const count = roles.includes(Role.loader) ? tree.frame.length : 0;
  const running = new Int32Array(count);
  const importSite = new Int32Array(count);
  const hitsByModule = new Map<number, number>();
  const found: LoadingSamples[] = [];
  for (let node = 0; node < count; node++) {
    const parent = tree.parent[node];
    const fn = data.frames.function[tree.frame[node]];
    const above = (running[node] = parent === NONE ? NONE : running[parent]);
    importSite[node] = parent === NONE ? NONE : importSite[parent];
    if (roles[fn] === Role.loader && above !== IN_LOADER) {
      running[node] = IN_LOADER;
      const caller = facts.lastSiteOutsideNode[node];
      const isOwn = caller !== NONE && roles[data.sites[caller].function] === Role.program;
      if (importSite[node] === NONE || (isOwn && counts(caller))) importSite[node] = caller;
    } else if (roles[fn] > Role.loader && above === IN_LOADER) {
      const isImported = importSite[node] !== NONE && !entryScripts.has(data.functions[fn].file ?? '');
      running[node] = isImported ? fn : NONE;
    }
    const hits = totals[node + 1] - totals[node];
    if (hits === 0 || running[node] === NONE) continue;
    found.push({ node, hits, site: importSite[node], running: running[node] });
    if (running[node] !== IN_LOADER) addTo(hitsByModule, running[node], hits);
  }
  const [program] = [...hitsByModule].find(
    ([fn, hits]) => hits > PROGRAM_SHARE * allHits && data.functions[fn].name === '',
  ) ?? [NONE];
  return found.filter((samples) => samples.running !== program);
}

function byImport(samples: readonly LoadingSamples[]): ImportHits[] {
  const hitsBySite = new Map<number, number>();
  for (const { site, hits } of samples) if (site !== NONE) addTo(hitsBySite, site, hits);
  return Array.from(hitsBySite, ([site, hits]) => ({ site, hits })).sort((a, b) => b.hits - a.hits);
}

/** If the selection is only a part of a run, `allHits` are those of the whole. */
export function loadingOf(selection: Selection, allHits = selection.tally.samples): Loading {
  const samples = loadingSamples(selection, allHits, () => true);
  const imports = byImport(samples);
  return { hits: samples.reduce((sum, { hits }) => sum + hits, 0), imports, heaviest: imports.at(0) ?? null };
}

/** The nodes of the tree whose own samples go on loading modules. */
export function loadingNodes(selection: Selection): Set<number> {
  return new Set(loadingSamples(selection, selection.tally.samples, () => true).map(({ node }) => node));
}

/**
 * The imports that are costly as a whole: most of their hits go on loading, and belong to no `heavy` import of the
 * program's below them. A module's own statements count only if they are another package's, since otherwise the line
 * among them is what to change.
 */
export function costlyImports({ selection, hits }: SiteTable, heavy: number): number[] {
  const { data, tally } = selection;
  const isForeign = ({ site, running }: LoadingSamples) => {
    const owner = packageOf(data.functions[running].file ?? '');
    return owner !== null && owner !== packageOf(data.sites[site].file);
  };
  const samples = loadingSamples(selection, tally.samples, (site) => hits[site] >= heavy).filter(
    (some) => some.site !== NONE && (some.running === IN_LOADER || isForeign(some)),
  );
  return byImport(samples)
    .filter((one) => one.hits >= heavy && one.hits >= hits[one.site] / 2)
    .map(({ site }) => site);
}
