// Short phrases for where time went, each with its share of all samples.
import type { HitsByKind, HitsByState } from '../analysis/shares/breakdown';
import type { HitsByTier } from '../analysis/shares/cause-hits';
import type { Leaf } from '../analysis/shares/leaves';
import { percent } from '../base/numbers';
import { clip } from '../base/printable';

export const KIND_LABELS: Partial<Record<keyof HitsByKind, string>> = {
  builtin: 'V8 builtins',
  native: 'native code',
  regexp: 'regular expressions',
  wasm: 'WebAssembly',
  gc: 'garbage collection',
  compile: 'compiling',
  pool: 'the thread pool',
};
export const STATE_LABELS: Partial<Record<keyof HitsByState, string>> = {
  kernel: 'in the kernel',
  blocked: 'blocked',
  waitingForCpu: 'waiting for a CPU',
};
const TIER_LABELS: Partial<Record<keyof HitsByTier, string>> = {
  interpreter: 'interpreted code',
  baseline: 'baseline code',
  maglev: 'Maglev code',
  turbofan: 'TurboFan code',
};
const MOST_LEAVES = 3;
export const LONGEST_NAME = 48;
/** V8's way into every function of Node or an addon, which says nothing about which one ran. */
const GENERIC_ENTRY = /HandleApiCall|CallApiCallback/;

function labelled<Name extends string>(
  hits: Record<Name, number>,
  labels: Partial<Record<Name, string>>,
  least: number,
  samples: number,
): string[] {
  return (Object.keys(labels) as Name[])
    .filter((name) => hits[name] >= least)
    .sort((a, b) => hits[b] - hits[a])
    .map((name) => `${labels[name]} ${percent(hits[name] / samples)}`);
}

export function kindPhrases(kinds: HitsByKind, least: number, samples: number): string[] {
  return labelled(kinds, KIND_LABELS, least, samples);
}

export function statePhrases(states: HitsByState, least: number, samples: number): string[] {
  return labelled(states, STATE_LABELS, least, samples);
}

export function tierPhrases(tiers: HitsByTier, least: number, samples: number): string[] {
  return labelled(tiers, TIER_LABELS, least, samples);
}

/** The tier of one sample, which is that of its innermost JavaScript frame. */
export function tierPhrase({
  kind,
  tier,
}: {
  kind: keyof HitsByKind;
  tier?: keyof HitsByTier;
}): string | undefined {
  return tier && `${kind === 'javascript' ? 'in' : 'called from'} ${TIER_LABELS[tier]}`;
}

function shortName(name: string): string {
  return clip(name.replace(/^v8::internal::(Builtin_)?/, ''), LONGEST_NAME);
}

export function leafName({ kind, name, library }: Pick<Leaf, 'kind' | 'name' | 'library'>): string {
  if (name === '') return library ? `code in ${clip(library, LONGEST_NAME)}` : `unnamed ${KIND_LABELS[kind]}`;
  if (kind === 'regexp') return clip(name.startsWith('/') ? name : `/${name}/`, LONGEST_NAME);
  return kind === 'gc' ? `GC (${shortName(name)})` : shortName(name);
}

/** Leaves under one entry function are told together, with the innermost function if one stands out. */
export function leafPhrases(leaves: readonly Leaf[], least: number, samples: number): string[] {
  const groups = new Map<string, { top: Leaf; hits: number }>();
  for (const leaf of leaves) {
    const { kind, entry } = leaf;
    const isToldByEntry = entry && kind !== 'gc' && kind !== 'regexp' && !GENERIC_ENTRY.test(entry);
    const name = isToldByEntry ? shortName(entry) : leafName(leaf);
    const group = groups.get(name) ?? { top: leaf, hits: 0 };
    group.hits += leaf.hits;
    groups.set(name, group);
  }
  return [...groups]
    .filter(([, { hits }]) => hits >= least)
    .sort(([, a], [, b]) => b.hits - a.hits)
    .slice(0, MOST_LEAVES)
    .map(([name, { top, hits }]) => {
      const standsOut = top.name !== '' && top.hits > hits / 2 && leafName(top) !== name;
      return `${name} ${percent(hits / samples)}${standsOut ? ` (mostly ${leafName(top)})` : ''}`;
    });
}
