import { closeSync, writeSync } from 'node:fs';
import { openOutput, type OutputFile } from './output-file';

/** Adds a chunk to the run's file, in one write, as other threads append to it too. */
export function appendChunk(output: OutputFile, chunk: Uint8Array): void {
  const fd = openOutput(output);
  try {
    if (writeSync(fd, chunk) < chunk.length) throw new Error(`There is no room left for ${output.path}`);
  } finally {
    closeSync(fd);
  }
}
