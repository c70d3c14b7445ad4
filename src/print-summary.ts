/* eslint-disable @typescript-eslint/no-require-imports -- A report that is skipped is not loaded. */
import { statSync } from 'node:fs';
import { isatty } from 'node:tty';
import { getHeapStatistics } from 'node:v8';
import { FILE_HEADER_BYTES } from './profile/file-header';
import { causeOf, say, writeToStderr } from './sampling/messages';

const MEBIBYTE = 2 ** 20;
/** A larger file would hold up the exit for seconds. */
const LARGEST_FILE_BYTES = 64 * MEBIBYTE;

/** Running out of heap would abort the host. Parsing a script takes about 15 times its size. */
function canAffordToRead(bytes: number): boolean {
  return bytes <= LARGEST_FILE_BYTES && 16 * MEBIBYTE + 25 * bytes < getHeapStatistics().total_available_size;
}

/** Prints the top sites of a finished run to stderr. Never throws. */
export function printSummary(path: string, holdsSources: boolean, toLeaveOut = 'PROFILER_SOURCES=0'): void {
  try {
    const { size } = statSync(path);
    if (size <= FILE_HEADER_BYTES) {
      say('No Node.js process was sampled.');
      return;
    }
    if (canAffordToRead(size)) {
      const { summaryOfFile } = require('./report/summary') as typeof import('./report/summary');
      writeToStderr(summaryOfFile(path, isatty(2) ? process.stderr : {}));
    } else {
      say(`${path} is too large to report on in this process. Read it with \`npx --no -- profiler report\`.`);
    }
    if (holdsSources) writeToStderr(`The profile holds source text; ${toLeaveOut} leaves it out.\n`);
  } catch (error) {
    say(`No report on ${path}: ${causeOf(error)}.`);
  }
}
