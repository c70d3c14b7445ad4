// Bounds what one stream saves of its scripts. docs/source-maps.md states the limits, and native/sources/text_budget.h has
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
    return codeOf(error) === 'ENOTDIR' && name.includes('.zip/');
  }
}

/** Files and generated scripts have separate allowances, so that neither crowds out the other. */
export class TextBudget {
  readonly longNames = new Allowance(MIB);
  readonly #generated = {
    text: new Allowance(16 * MIB),
    positions: new Allowance(8 * MIB),
    longNames: this.longNames,
    comparedBytes: MIB,
  };
  readonly #filePositions = new Allowance(64 * MIB);
  readonly #files = {
    text: new Allowance(256 * MIB),
    positions: this.#filePositions,
    longNames: this.#filePositions,
    comparedBytes: 64 * MIB,
  };
  readonly #paths = new Set<string>();

  /**
   * The allowances for a script. Only the first script with a file's name counts as that file; later ones are
   * generated.
   */
  claim(savedName: string): ScriptAllowances {
    if (this.#paths.has(savedName) || !isOnDisk(withoutMark(savedName))) return this.#generated;
    this.#paths.add(savedName);
    return this.#files;
  }
}
