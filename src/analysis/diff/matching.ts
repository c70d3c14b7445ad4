// Finds each site again in a program that was edited, moved or checked out elsewhere.
import type { FunctionInfo, SiteInfo } from '../../profile/model';

/** A site on one side of a diff. */
export interface SiteInRun {
  readonly site: SiteInfo;
  readonly function: FunctionInfo;
  /** The working directory and entry script of the process that it was seen in. */
  readonly cwd?: string;
  readonly main?: string;
}

/** Undefined for an item that the rule cannot judge. */
type Rule<Item> = (item: Item) => string | undefined;

function groupBy<Item>(items: Iterable<Item>, rule: Rule<Item>): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = rule(item);
    if (key !== undefined && !groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Pairs the items of two sides by one rule after another. Each rule sees what those before it left. */
class Pairing<Item> {
  readonly pairs = new Map<Item, Item>();
  readonly before: Set<Item>;
  readonly after: Set<Item>;

  constructor(before: Iterable<Item>, after: Iterable<Item>) {
    this.before = new Set(before);
    this.after = new Set(after);
  }

  /** Pairs items that are alone with their key on both sides. `tieBreak` is asked only about the others. */
  by(rule: Rule<Item>, tieBreak?: Rule<Item>): this {
    if (this.before.size === 0 || this.after.size === 0) return this;
    const later = groupBy(this.after, rule);
    for (const [key, earlier] of groupBy(this.before, rule)) {
      const candidates = later.get(key) ?? [];
      if (earlier.length === 1 && candidates.length === 1) this.#pair(earlier[0], candidates[0]);
      else if (tieBreak)
        for (const [a, b] of new Pairing(earlier, candidates).by(tieBreak).pairs) this.#pair(a, b);
    }
    return this;
  }

  #pair(earlier: Item, later: Item): void {
    this.pairs.set(earlier, later);
    this.before.delete(earlier);
    this.after.delete(later);
  }
}

/** With forward slashes, and relative if it is under `folder`. */
export function pathWithin(folder: string | undefined, file: string): string {
  const [path, prefix] = [file, `${folder}/`].map((text) => text.replace(/[\\/]+/g, '/'));
  return folder !== undefined && path.startsWith(prefix) ? path.slice(prefix.length) : path;
}

/** Deeper than this, paths that end alike are not told apart. */
const LONGEST_SUFFIX = 12;

function pairFiles(
  before: readonly SiteInRun[][],
  after: readonly SiteInRun[][],
): Map<SiteInRun[], SiteInRun[]> {
  const pairing = new Pairing(before, after)
    .by(([{ site }]) => site.file)
    .by(([{ site, cwd }]) => pathWithin(cwd, site.file));
  for (let parts = LONGEST_SUFFIX; parts >= 1; parts--)
    pairing.by(([{ site }]) => site.file.split(/[\\/]/).slice(-parts).join('/'));
  return pairing.by(([{ site, main }]) => (site.file === main ? 'main' : undefined)).pairs;
}

const withoutSpace = (text: string) => text.replace(/\s+/g, '');

/** Describes sites by the code around them, which an edit elsewhere leaves alone. */
class Sources {
  readonly #lineStarts = new Map<string, number[]>();

  /** The function, the call, how many equal calls precede it there, and the position within it. */
  readonly sameCall: Rule<SiteInRun> = (place) => {
    const call = this.#callAt(place);
    if (!call) return undefined;
    const { file, code, start, at, functionStart } = call;
    const order = count(code, file.slice(functionStart, start));
    const within = withoutSpace(file.slice(start, at)).length;
    return JSON.stringify([place.function.name, withoutSpace(code), order, within]);
  };

  /** How many equal calls precede it in the file. That tells apart functions of one name, or of none. */
  readonly orderInFile: Rule<SiteInRun> = (place) => {
    const call = this.#callAt(place);
    return call && String(count(call.code, call.file.slice(0, call.start)));
  };

  /** The name that is called, and how often its function called it before. The arguments may have changed. */
  readonly sameCallee: Rule<SiteInRun> = (place) => {
    const call = this.#callAt(place);
    if (!call?.callee) return undefined;
    const order = count(`${call.callee}(`, call.file.slice(call.functionStart, call.at));
    return JSON.stringify([place.function.name, call.callee, order]);
  };

  /** For a call that holds a function, as `(async () => { ... })()` does: the text before that function's body. */
  readonly sameOpening: Rule<SiteInRun> = (place) => {
    const call = this.#callAt(place);
    const body = call ? call.code.search(/=>|\bfunction\b/) : -1;
    if (!call || body < 0) return undefined;
    return JSON.stringify([place.function.name, withoutSpace(call.code.slice(0, body)), call.callee]);
  };

  #callAt({ site, function: fn }: SiteInRun) {
    const file = site.fileText();
    const extent = site.extent();
    if (file === null || !extent || extent.end <= extent.start) return undefined;
    const { start, end } = extent;
    const at = this.#offset(file, site.line, site.column);
    const functionStart = this.#offset(file, fn.line, fn.column);
    const callee = /^[\w$]+(?=\()/.exec(file.slice(at, end))?.[0];
    return { file, code: file.slice(start, end), start, at, functionStart, callee };
  }

  #offset(file: string, line: number | null, column: number | null): number {
    let starts = this.#lineStarts.get(file);
    if (!starts) {
      const ends = file.matchAll(/\r\n?|[\n\u2028\u2029]/g);
      starts = [0, ...Array.from(ends, (end) => end.index + end[0].length)];
      this.#lineStarts.set(file, starts);
    }
    return (starts[(line ?? 1) - 1] ?? file.length) + (column ?? 1) - 1;
  }
}

/** `parse(x)` is not counted inside `reparse(x)`. */
function count(code: string, text: string): number {
  let found = 0;
  for (let at = text.indexOf(code); at >= 0; at = text.indexOf(code, at + code.length))
    if (!/[\w$]/.test(text.charAt(at - 1))) found++;
  return found;
}

const byPosition: Rule<SiteInRun> = ({ site, function: fn }) => `${site.line}:${site.column} ${fn.name}`;

/** Without text, a site is known by how far into its function it lies. */
const byDistance: Rule<SiteInRun> = ({ site, function: fn }) =>
  `${site.line - (fn.line ?? 0)}:${site.column} ${fn.name}`;

function pairInFile(before: SiteInRun[], after: SiteInRun[], sources: Sources): Pairing<SiteInRun> {
  const pairing = new Pairing(before, after);
  const [earlier, later] = [before[0].site.fileText(), after[0].site.fileText()];
  if (earlier === null || later === null) return pairing.by(byDistance, byPosition);
  if (earlier === later) return pairing.by(byPosition);
  return pairing
    .by(sources.sameCall, sources.orderInFile)
    .by(sources.sameCallee)
    .by(sources.sameOpening)
    .by((place) => (place.site.extent() ? undefined : byDistance(place)), byPosition);
}

/** For each site before that has one, its counterpart after. */
export function matchSites(
  before: readonly SiteInRun[],
  after: readonly SiteInRun[],
): Map<SiteInRun, SiteInRun> {
  const [earlierFiles, laterFiles] = [before, after].map((places) => [
    ...groupBy(places, ({ site }) => site.file).values(),
  ]);
  const sources = new Sources();
  const pairs = new Map<SiteInRun, SiteInRun>();
  const unedited = new Set<SiteInRun[]>();
  for (const [earlier, later] of pairFiles(earlierFiles, laterFiles)) {
    for (const [a, b] of pairInFile(earlier, later, sources).pairs) pairs.set(a, b);
    if (earlier[0].site.fileText() === later[0].site.fileText()) unedited.add(earlier).add(later);
  }

  // What is left may be in a named function that moved to another file.
  const paired = new Set([...pairs].flat());
  const [gone, come] = [earlierFiles, laterFiles].map((files) =>
    files
      .filter((file) => !unedited.has(file))
      .flat()
      .filter((place) => !paired.has(place) && place.function.name !== ''),
  );
  for (const [a, b] of new Pairing(gone, come).by(sources.sameCall).pairs) pairs.set(a, b);
  return pairs;
}
