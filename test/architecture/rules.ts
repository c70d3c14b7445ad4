// Each rule returns one sentence for each place that breaks it.
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { IN_A_BROWSER, LAYERS, OUTPUTS, READERS } from './layers';
import type { Graph, Tree } from './tree';

const isOurs = (path: string) => /^(src|native)\//.test(path);

/** The deepest folder above the file that has a row. */
function layerOf(path: string): { name: string; allowed: string[] } | undefined {
  const [top, ...rest] = path.split('/');
  let name = posix.dirname(rest.join('/'));
  do {
    const allowed = LAYERS[top][name];
    if (allowed) return { name, allowed };
    name = posix.dirname(name);
  } while (name !== '.');
  return undefined;
}

function order(_: Tree, graph: Graph): string[] {
  return [...graph].flatMap(([path, dependencies]) => {
    const layer = layerOf(path);
    if (!layer) return `${path} lies in no listed folder`;
    const isAllowed = (target: string) =>
      graph.has(target) && [layer.name, ...layer.allowed].includes(layerOf(target)?.name ?? '');
    return dependencies
      .filter((target) => isOurs(target) && !isAllowed(target))
      .map((target) => `${path} may not depend on ${target}`);
  });
}

function circles(_: Tree, graph: Graph): string[] {
  const found: string[] = [];
  const finished = new Set<string>();
  const visit = (path: string, trail: readonly string[]): void => {
    if (trail.includes(path)) found.push([...trail.slice(trail.indexOf(path)), path].join(' > '));
    if (trail.includes(path) || finished.has(path)) return;
    for (const target of graph.get(path) ?? []) visit(target, [...trail, path]);
    finished.add(path);
  };
  for (const path of graph.keys()) visit(path, []);
  return found;
}

function nodeInTheBrowser(_: Tree, graph: Graph): string[] {
  const reachedFrom = new Map([...graph.keys()].filter((path) => IN_A_BROWSER.test(path)).map((p) => [p, p]));
  const found: string[] = [];
  for (const [path, origin] of reachedFrom) {
    for (const target of graph.get(path) ?? []) {
      if (isBuiltin(target)) found.push(`${origin} reaches ${target} in ${path}`);
      else if (!reachedFrom.has(target)) reachedFrom.set(target, origin);
    }
  }
  return found;
}

function filesNaming(tree: Tree, isChecked: (path: string) => boolean, forbidden: RegExp): string[] {
  return Object.entries(tree).flatMap(([path, text]) => {
    const match = isChecked(path) && forbidden.exec(text);
    return match ? `${path} has ${match[0]}` : [];
  });
}

function answersInOutputs(tree: Tree): string[] {
  const working =
    /(?<![\w.])(new (Selection|SiteTable)|select|filterProfile|(overview|notices|findings|view|tree|neighbours|labelRows|randomSamples|calls|stalls)Of|compareCalls|stallsInBrief|(diff|gate)Runs)\((?!\w+\??:)/;
  return filesNaming(tree, (path) => OUTPUTS.test(path), working);
}

/** Whoever records needs the rate to set a timer. Whoever reads a profile must not assume that samples are time. */
function timeOutsideTheMetric(tree: Tree): string[] {
  return filesNaming(tree, (path) => READERS.test(path), /\/ (\w+\.)*rate\b/);
}

function linuxInPortableFiles(tree: Tree): string[] {
  const isPortable = (path: string) =>
    path.startsWith('native/') && !path.startsWith('native/platform/linux/');
  return filesNaming(tree, isPortable, /SYS_|\/proc\/|prctl|ucontext|F_OFD_|SO_PEERCRED|<linux\//);
}

const [RECORDS_H, RECORDS_TS] = ['native/stream/records.h', 'src/profile/records.ts'];

/** `table.name` in lower case, and its number. */
function numbersIn(text: string, table: RegExp, member: RegExp): Map<string, number> {
  const numbers = new Map<string, number>();
  for (const [, tableName, body] of text.replace(/\/\/.*|\/\*[^]*?\*\//g, '').matchAll(table)) {
    let next = 0;
    for (const [, name, value] of body.matchAll(member)) {
      next = value ? Number(value) : next;
      numbers.set(`${tableName}.${name}`.toLowerCase(), next++);
    }
  }
  return numbers;
}

/** The addon writes only some of the records, so TypeScript may know more. */
function recordsDiffer(tree: Tree): string[] {
  const written = numbersIn(
    tree[RECORDS_H],
    /enum (?:class )?(\w+)[^{]*\{([^}]*)\}/g,
    /k(\w+)(?: = (\d+))?/g,
  );
  const read = numbersIn(tree[RECORDS_TS], /const (\w+) = \{([^}]*)\}/g, /(\w+): (\d+)/g);
  if (written.size === 0) return [`${RECORDS_H} has no enum`];
  return [...written]
    .filter(([name, value]) => read.get(name) !== value)
    .map(([name, value]) => `${name} is ${value} in C++ and ${read.get(name)} in TypeScript`);
}

export const RULES = {
  'every file lies in a listed folder, and depends only on folders below it': order,
  'no files depend on each other in a circle': circles,
  "nothing that the page runs reaches one of Node's modules": nodeInTheBrowser,
  'outputs ask src/query/ for their answers': answersInOutputs,
  'only the metric turns samples into time': timeOutsideTheMetric,
  'only native/platform/linux/ knows Linux': linuxInPortableFiles,
  'C++ and TypeScript give records the same numbers': recordsDiffer,
} satisfies Record<string, (tree: Tree, graph: Graph) => string[]>;
