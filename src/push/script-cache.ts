// Keeps resolved scripts from one part to the next. Every part holds its own copy of its scripts, and parsing their
// source maps is most of the work of reading it.
import { createHash } from 'node:crypto';
import type { Resolver } from '../formats/read/frame-pool';
import { resolveScript } from '../sources/index';
import type { ResolvedScript, ScriptInput } from '../sources/types';

/** The total length of the cached sources and maps. What is parsed from them takes several times as much memory. */
const MOST_CHARACTERS = 16_000_000;
/** A script that is unused for this long is dropped, since scripts that run only at start-up never come back. */
const UNUSED_MILLIS = 180_000;

function identify({ source, sourceMap, originals, lineLengths, ...rest }: ScriptInput) {
  const texts = [source ?? '', sourceMap?.content ?? '', ...[...(originals ?? [])].flat()];
  const facts = [
    rest,
    sourceMap?.status,
    sourceMap?.location,
    Array.from(lineLengths ?? []),
    texts.map((text) => text.length),
  ];
  const hash = createHash('sha256').update(JSON.stringify(facts));
  for (const text of texts) hash.update(text);
  return { key: hash.digest('base64'), characters: texts.reduce((sum, text) => sum + text.length, 0) };
}

/** Resolves scripts as the reader does, and caches the most recently used of those that have a map or originals. */
export function cachingResolver(mostCharacters = MOST_CHARACTERS): Resolver {
  /** Least recently used first. */
  const cache = new Map<string, { resolved: ResolvedScript; characters: number; usedAt: number }>();
  let total = 0;
  return (script) => {
    const now = performance.now();
    let resolved: ResolvedScript | undefined;
    if (script.sourceMap ?? script.originals?.size) {
      const { key, characters } = identify(script);
      resolved = cache.get(key)?.resolved ?? resolveScript(script);
      if (characters > mostCharacters) return resolved;
      if (!cache.delete(key)) total += characters;
      cache.set(key, { resolved, characters, usedAt: now });
    }
    for (const [key, { characters, usedAt }] of cache) {
      if (total <= mostCharacters && now - usedAt < UNUSED_MILLIS) break;
      cache.delete(key);
      total -= characters;
    }
    return resolved ?? resolveScript(script);
  };
}
