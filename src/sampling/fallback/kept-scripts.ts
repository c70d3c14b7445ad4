import type { ScriptCopy } from '../../wire/stream-writer';

const MIB = 2 ** 20;
/** A script is dropped once this many parts in a row have not sampled it. */
const PARTS_UNSAMPLED = 60;
/** About what a copy takes beside its bytes. */
const ENTRY_BYTES = 1024;

/** A script as one part saved it. */
export interface KeptScript {
  readonly name: string;
  /** The same for scripts with the same name and text. */
  readonly key: string;
  readonly isFile: boolean;
  readonly copy: ScriptCopy;
}

/**
 * Keeps scripts for the later parts of a series, outside the heap. Asking V8 for them again would pause the thread at
 * every cut, and by then a deploy may have replaced their source maps. docs/reference/continuous.md states the limits.
 */
export class KeptScripts {
  readonly #byId = new Map<string, { readonly script: KeptScript; lastPart: number }>();
  readonly #room = { files: 64 * MIB, generated: 16 * MIB };
  #part = 0;

  /** `diskCap` is that of the folder, which also limits the text in each part. */
  constructor(readonly diskCap: number) {}

  /** `id` is V8's id of the script. */
  get(id: string): KeptScript | undefined {
    const entry = this.#byId.get(id);
    if (entry) entry.lastPart = this.#part;
    return entry?.script;
  }

  /** Returns false if there is no room. */
  keep(id: string, script: KeptScript): boolean {
    this.#drop(id);
    const [pool, bytes] = chargeOf(script);
    if (bytes > this.#room[pool]) return false;
    this.#room[pool] -= bytes;
    this.#byId.set(id, { script, lastPart: this.#part });
    return true;
  }

  beginPart(): void {
    this.#part++;
    for (const [id, { lastPart }] of this.#byId) if (this.#part - lastPart > PARTS_UNSAMPLED) this.#drop(id);
  }

  #drop(id: string): void {
    const entry = this.#byId.get(id);
    if (!entry) return;
    const [pool, bytes] = chargeOf(entry.script);
    this.#room[pool] += bytes;
    this.#byId.delete(id);
  }
}

function chargeOf({ isFile, copy }: KeptScript) {
  return [isFile ? 'files' : 'generated', copy.bytes + ENTRY_BYTES] as const;
}
