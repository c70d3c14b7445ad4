// Bounds what one stream saves of its scripts. docs/reference/source-maps.md states the limits, and native/sources/text_budget.h has
// the same ones.
import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import { codeOf } from '../../base/messages';
import { withoutMark } from '../../wire/script-names';

const MIB = 2 ** 20;
const SMALL_BYTES = 16 * 1024;

/** A number of bytes that may be saved, which shrinks as they are taken. */
export class Allowance {
  #used = 0;

  constructor(private readonly total: number) {}

  /** The last eighth is kept for small items, so that a flood of large scripts does not shut those out. */
  fits(bytes: number): boolean {
    return this.#used + bytes <= (bytes <= SMALL_BYTES ? this.total : (this.total * 7) / 8);
  }

  take(bytes: number): boolean {
    if (!this.fits(bytes)) return false;
    this.#used += bytes;
    return true;
  }
}

export interface ScriptAllowances {
  readonly isFile: boolean;
  /** For sources, whole source maps and originals. */
  readonly text: Allowance;
  /** For what maps a sample to a line without the text: line lengths, and source maps without their sources. */
  readonly positions: Allowance;
  readonly longNames: Allowance;
  /** The largest file to compare a script with. A program can name any number of generated scripts after one file. */
  readonly comparedBytes: number;
}

function isOnDisk(name: string): boolean {
  try {
    const path = name.startsWith('file:') ? fileURLToPath(name) : name;
    return isAbsolute(path) && statSync(path).isFile();
  } catch (error) {
    // A path into an archive, as Yarn's Plug'n'Play loads packages from.
    return /^ENO(TDIR|ENT)$/.test(codeOf(error) ?? '') && /\.zip[\\/]/.test(name);
  }
}

/** Files and generated scripts have separate allowances, so that neither crowds out the other. */
export class TextBudget {
  readonly longNames: Allowance;
  readonly #generated: ScriptAllowances;
  readonly #files: ScriptAllowances;
  readonly #paths = new Set<string>();

  /** `diskCap` is that of the folder in continuous mode. */
  constructor(diskCap = Infinity) {
    const limit = (mebibytes: number, partOfCap: number) =>
      new Allowance(Math.min(mebibytes * MIB, diskCap * partOfCap));
    const longNames = (this.longNames = limit(1, 0.01));
    const positions = limit(64, 0.1);
    this.#files = {
      isFile: true,
      text: limit(256, 0.5),
      positions,
      longNames: positions,
      comparedBytes: 64 * MIB,
    };
    this.#generated = {
      isFile: false,
      text: limit(16, 0.05),
      positions: limit(8, 0.04),
      longNames,
      comparedBytes: MIB,
    };
  }

  /**
   * The allowances for a script. Only the first script with a file's name counts as that file; later ones are
   * generated. Pass `isFile` if an earlier part has found that out.
   */
  claim(savedName: string, isFile?: boolean): ScriptAllowances {
    if (this.#paths.has(savedName) || !(isFile ?? isOnDisk(withoutMark(savedName)))) return this.#generated;
    this.#paths.add(savedName);
    return this.#files;
  }
}
