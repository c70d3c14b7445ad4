// Keeps the uploader small. These do nothing in `profiler push`, which is started without the uploader's flags.
import { builtinModule } from '../base/builtin-module';

/** A full collection takes as long as reading a small file, so it waits for this much garbage. */
const GARBAGE_BYTES = 1_500_000;
/** A heap with more room than this is compacted too, which takes several collections. */
const SPARE_BYTES = 6_000_000;

/** Reading a file of this size would take seconds without the optimizing compiler. */
const LARGE_FILE_BYTES = 2 ** 22;

const heldBytes = ({ heapUsed, arrayBuffers }: NodeJS.MemoryUsage) => heapUsed + arrayBuffers;

let liveBytes = 0;
let isOptimizerOff = process.execArgv.includes('--no-opt');

/** For when speed counts for more than the compiler's memory. It stays on. */
export function turnOptimizerOn(): void {
  if (isOptimizerOff) builtinModule('node:v8').setFlagsFromString('--opt');
  isOptimizerOff = false;
}

/** Call it before reading a file. */
export function prepareToRead(fileBytes: number): void {
  if (fileBytes >= LARGE_FILE_BYTES) turnOptimizerOn();
}

/** Call it between files. Left to itself, V8 lets the garbage of many pile up, and keeps the memory that it took. */
export function collectGarbage(): void {
  const { gc } = globalThis;
  if (!gc) return;
  // A large heap is left to grow by a share of its size, so that the work stays in proportion.
  if (heldBytes(process.memoryUsage()) - liveBytes < Math.max(GARBAGE_BYTES, liveBytes / 8)) return;
  gc();
  const { heapTotal, heapUsed } = process.memoryUsage();
  if (heapTotal - heapUsed > Math.max(SPARE_BYTES, heapUsed / 2))
    gc({ type: 'major', flavor: 'last-resort' });
  liveBytes = heldBytes(process.memoryUsage());
}
