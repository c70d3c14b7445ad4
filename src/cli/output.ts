import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import { endProgress } from './progress-line';

const BATCH_CHARACTERS = 1 << 16;

/** Writes text, or else bytes, to stdout no faster than it is read. A reader that leaves early, such as `head`, is no error. */
export async function print(pieces: Iterable<string | Uint8Array>): Promise<void> {
  const { stdout } = process;
  // What goes into a pipe may reach the terminal too. So progress goes on only while a file is written.
  const isFile = fstatSync(stdout.fd).isFile();
  const write = (piece: string | Uint8Array) => {
    if (!isFile) endProgress();
    return stdout.write(piece);
  };
  stdout.once('error', (error: NodeJS.ErrnoException) => {
    endProgress();
    if (error.code !== 'EPIPE')
      process.stderr.write(`profiler: Cannot write the report: ${error.message}.\n`);
    process.exit(error.code === 'EPIPE' ? (process.exitCode ?? 0) : 1);
  });
  let batch = '';
  for (const piece of pieces) {
    if (typeof piece !== 'string') {
      if (!write(piece)) await once(stdout, 'drain');
      continue;
    }
    batch += piece;
    if (batch.length < BATCH_CHARACTERS) continue;
    if (!write(batch)) await once(stdout, 'drain');
    batch = '';
  }
  endProgress();
  stdout.write(batch);
}
