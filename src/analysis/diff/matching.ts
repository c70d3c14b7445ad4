// Finds each site again in a program that was edited, moved or checked out elsewhere.
import { pathInside } from '../../base/paths';
import { groupBy } from '../../base/sums';
import type { FunctionInfo, SiteInfo } from '../../profile/model';

/** A site on one side of a diff. */
export interface SiteInRun {
  readonly site: SiteInfo;
  readonly function: FunctionInfo;
  /** The working directory and entry script of the process that it was seen in. */
  readonly cwd?: string;
  readonly main?: string;
}

/** Gives the key by which an item is paired, or undefined if the rule does not apply to it. */
type Rule<Item> = (item: Item) => string | undefined;

/** Pairs the items of two sides by one rule after another. Each rule sees what those before it left. */
class Pairing<Item> {
  readonly pairs = new Map<Item, Item>();
  readonly before: Set<Item>;
  readonly after: Set<Item>;

  constructor(before: Iterable<Item>, after: Iterable<Item>) {
    this.before = new Set(before);
    this.after = new Set(after);
  }

  /**
   * Pairs two items if each is the only one on its side with its key. Items that share a key are left to `tieBreak`.
   */
  by(rule: Rule<Item>, tieBreak?: Rule<Item>): this {
    if (this.before.size === 0 || this.after.size === 0) return this;
    const later = groupBy(this.after, rule);
    for (const [key, earlier] of groupBy(this.before, rule)) {
      if (key === undefined) continue;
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
  const inside = pathInside(folder, file);
  const [path, prefix] = [inside ?? file, `${folder}/`].map((text) => text.replace(/[\\/]+/g, '/'));
  return inside === undefined && folder !== undefined && path.startsWith(prefix)
    ? path.slice(prefix.length)
    : path;
}

/** Paths are compared by at most this many of their last parts. */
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

/** Whether a site stands for all the unknown calls of its function, wherever in it they are. */
export function standsForCalls({ inference, line, column }: SiteInfo, fn: FunctionInfo): boolean {
  const isAtStart = line === fn.line && (column === fn.column || (line === 1 && column === null));
  return isAtStart && inference !== undefined && inference.candidates.length > 0;
}

/** Reads the text at a position. */
export class CallNames {
  readonly #lineStarts = new Map<string, number[]>();

  /** The name that is called at a position in a site's file. */
  at(site: SiteInfo, { line, column }: Pick<SiteInfo, 'line' | 'column'>): string | undefined {
    const file = site.fileText();
    if (file === null) return undefined;
    const at = this.offset(file, line, column);
    return /^(?:new )?[\w$]+/.exec(file.slice(at, at + 200))?.[0];
  }

  offset(file: string, line: number | null, column: number | null): number {
    let starts = this.#lineStarts.get(file);
    if (!starts) {
      const ends = file.matchAll(/\r\n?|[\n\u2028\u2029]/g);
      starts = [0, ...Array.from(ends, (end) => end.index + end[0].length)];
      this.#lineStarts.set(file, starts);
    }
    return (starts[(line ?? 1) - 1] ?? file.length) + (column ?? 1) - 1;
  }
}

/** Rules that know a site by the code around it, which an edit elsewhere does not change. */
class SourceRules {
  readonly #names = new CallNames();

  /** The function, the call, how many equal calls precede it there, and the position within it. */
  readonly sameCall: Rule<SiteInRun> = (sampled) => {
    const call = this.#callAt(sampled);
    if (!call) return undefined;
    const { file, code, start, at, functionStart } = call;
    const order = countIn(code, file.slice(functionStart, start));
    const within = withoutSpace(file.slice(start, at)).length;
    return JSON.stringify([sampled.function.name, withoutSpace(code), order, within]);
  };

  /** How many equal calls precede it in the file. That tells apart functions of one name, or of none. */
  readonly orderInFile: Rule<SiteInRun> = (sampled) => {
    const call = this.#callAt(sampled);
    return call && String(countIn(call.code, call.file.slice(0, call.start)));
  };

  /** The name that is called, and how often its function called it before. The arguments may have changed. */
  readonly sameCallee: Rule<SiteInRun> = (sampled) => {
    const call = this.#callAt(sampled);
    if (!call?.callee) return undefined;
    const order = countIn(`${call.callee}(`, call.file.slice(call.functionStart, call.at));
    return JSON.stringify([sampled.function.name, call.callee, order]);
  };

  /** For a call that holds a function, as `(async () => { ... })()` does: the text before that function's body. */
  readonly sameOpening: Rule<SiteInRun> = (sampled) => {
    const call = this.#callAt(sampled);
    const body = call ? call.code.search(/=>|\bfunction\b/) : -1;
    if (!call || body < 0) return undefined;
    return JSON.stringify([sampled.function.name, withoutSpace(call.code.slice(0, body)), call.callee]);
  };

  /**
   * Where calls are inferred from the source, a second call of a function makes one site that stands for both. That
   * site and the single call on the other side are known by the name that they call.
   */
  readonly sameInferredCallee: Rule<SiteInRun> = ({ site, function: fn }) => {
    const { inference } = site;
    if (!inference) return undefined;
    const calls = inference.isInferred ? [site] : inference.candidates;
    const [name, ...others] = new Set(calls.map((call) => this.#names.at(site, call)));
    return name && others.length === 0 ? JSON.stringify([fn.name, name]) : undefined;
  };

  /** For a site that V8's own profiler gave only a line: that line up to its first parenthesis. */
  readonly sameLineStart: Rule<SiteInRun> = ({ site, function: fn }) => {
    const file = site.fileText();
    if (file === null || !site.inference || site.inference.candidates.length > 0) return undefined;
    const at = this.#names.offset(file, site.line, 1);
    const start = /^[^(\n]*\(/.exec(file.slice(at, at + 200))?.[0];
    return start && JSON.stringify([fn.name, withoutSpace(start)]);
  };

  #callAt({ site, function: fn }: SiteInRun) {
    const file = site.fileText();
    const extent = site.extent();
    if (file === null || !extent || extent.end <= extent.start) return undefined;
    const { start, end } = extent;
    const at = this.#names.offset(file, site.line, site.column);
    const functionStart = this.#names.offset(file, fn.line, fn.column);
    const callee = /^[\w$]+(?=\()/.exec(file.slice(at, end))?.[0];
    return { file, code: file.slice(start, end), start, at, functionStart, callee };
  }
}

/** How often `code` occurs in `text`. `parse(x)` is not counted inside `reparse(x)`. */
function countIn(code: string, text: string): number {
  let found = 0;
  for (let at = text.indexOf(code); at >= 0; at = text.indexOf(code, at + code.length))
    if (!/[\w$]/.test(text.charAt(at - 1))) found++;
  return found;
}

const byPosition: Rule<SiteInRun> = ({ site, function: fn }) => `${site.line}:${site.column} ${fn.name}`;

/** Without text, a site is known by how far into its function it lies. */
const byDistance: Rule<SiteInRun> = ({ site, function: fn }) =>
  `${site.line - (fn.line ?? 0)}:${site.column} ${fn.name}`;

function pairInFile(before: SiteInRun[], after: SiteInRun[], rules: SourceRules): Pairing<SiteInRun> {
  const pairing = new Pairing(before, after);
  const [earlier, later] = [before[0].site.fileText(), after[0].site.fileText()];
  if (earlier === null || later === null) return pairing.by(byDistance, byPosition);
  if (earlier === later) return pairing.by(byPosition);
  const merged = new Set(
    [...before, ...after]
      .filter(({ site }) => site.inference?.candidates.length)
      .map(rules.sameInferredCallee),
  );
  return pairing
    .by((sampled) => [rules.sameInferredCallee(sampled)].find((key) => merged.has(key)))
    .by(({ site, function: fn }) => (standsForCalls(site, fn) ? fn.name : undefined))
    .by(rules.sameCall, rules.orderInFile)
    .by(rules.sameCallee)
    .by(rules.sameOpening)
    .by(rules.sameLineStart)
    .by((sampled) => (sampled.site.extent() ? undefined : byDistance(sampled)), byPosition);
}

/** Maps each site before the change to the same site after it, where that can be found. */
export function matchSites(
  before: readonly SiteInRun[],
  after: readonly SiteInRun[],
): Map<SiteInRun, SiteInRun> {
  const [earlierFiles, laterFiles] = [before, after].map((sites) => [
    ...groupBy(sites, ({ site }) => site.file).values(),
  ]);
  const rules = new SourceRules();
  const pairs = new Map<SiteInRun, SiteInRun>();
  const unedited = new Set<SiteInRun[]>();
  for (const [earlier, later] of pairFiles(earlierFiles, laterFiles)) {
    for (const [a, b] of pairInFile(earlier, later, rules).pairs) pairs.set(a, b);
    if (earlier[0].site.fileText() === later[0].site.fileText()) unedited.add(earlier).add(later);
  }

  // What is left may be in a named function that moved to another file.
  const paired = new Set([...pairs].flat());
  const [gone, added] = [earlierFiles, laterFiles].map((files) =>
    files
      .filter((file) => !unedited.has(file))
      .flat()
      .filter((sampled) => !paired.has(sampled) && sampled.function.name !== ''),
  );
  for (const [a, b] of new Pairing(gone, added).by(rules.sameCall).pairs) pairs.set(a, b);
  return pairs;
}
