// Keeps scripts from one part to the next. Every part holds its own copy of its scripts, and decoding them and parsing
// their source maps is most of the work of reading it.
import { hasContents, type ReadScript, type ScriptStore } from '../formats/read/script-pool';

/** The total length of the cached sources and maps. What is parsed from them takes several times as much memory. */
const MOST_CHARACTERS = 16_000_000;

interface CachedScript {
  readonly script: ReadScript;
  readonly characters: number;
  usedAt: number;
}

function charactersIn({ input: { source, sourceMap, originals, lineLengths } }: ReadScript): number {
  const parts = [source, sourceMap?.content, lineLengths, ...(originals?.values() ?? [])];
  return parts.reduce((sum, part) => sum + (part?.length ?? 0), 0);
}

export class ScriptCache implements ScriptStore {
  /** Least recently used first. */
  readonly #scripts = new Map<string, CachedScript>();
  #characters = 0;

  constructor(private readonly mostCharacters = MOST_CHARACTERS) {}

  get(key: string, contents: readonly Buffer[], read: () => ReadScript): ReadScript {
    let cached = this.#scripts.get(key);
    if (cached) this.#drop(key, cached);
    if (!cached || !hasContents(cached.script, contents)) {
      const script = read();
      cached = { script, characters: charactersIn(script), usedAt: 0 };
      if (cached.characters > this.mostCharacters) return script;
    }
    cached.usedAt = Date.now();
    this.#scripts.set(key, cached);
    this.#characters += cached.characters;
    this.#dropWhile(() => this.#characters > this.mostCharacters);
    return cached.script;
  }

  /** Scripts that run only at start-up never come back. */
  dropUnusedFor(millis: number): void {
    const oldest = Date.now() - millis;
    this.#dropWhile(({ usedAt }) => usedAt < oldest);
  }

  #dropWhile(isUnwanted: (cached: CachedScript) => boolean): void {
    for (const [key, cached] of this.#scripts) {
      if (!isUnwanted(cached)) return;
      this.#drop(key, cached);
    }
  }

  #drop(key: string, { characters }: CachedScript): void {
    this.#scripts.delete(key);
    this.#characters -= characters;
  }
}
