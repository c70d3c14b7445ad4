// Prints the report at the end of a run. This file runs in the host, so it leaves reading the profile to a side
// process.
import { isatty } from 'node:tty';
import { causeOf, hasStderr, say, writeToStderr } from '../../base/messages';
import { shellWord } from '../../base/shell-word';
import { currentFolder } from '../../base/current-folder';
import { findOutput, type OutputFile } from '../../sampling/output/output-file';
import { FILE_HEADER_BYTES } from '../../wire/file-header';
import { runSideProcess } from '../run-side-process';
import type { SummaryResult, SummaryRequest } from './summary-process';

const MEBIBYTE = 2 ** 20;
/** No report is tried for a file that would have to be read faster than this to finish in time. */
const MEBIBYTES_A_SECOND = 6.4;
const LARGEST_HEAP_MEBIBYTES = 1024;
/** With a smaller heap, Node itself would hardly start. */
const SMALLEST_HEAP_MEBIBYTES = 32;
const SMALL_PROFILE_BYTES = 4 * MEBIBYTE;
/** Node sizes a main thread's heap by the machine's memory. With this much, that heap is over 512 MiB. */
const AMPLE_MEMORY_BYTES = 2048 * MEBIBYTE;
const HOST_WAIT_SECONDS = 10;
/** Our own commands can wait longer, as the program has already ended. */
export const COMMAND_WAIT_SECONDS = 60;
/** These decide the report's colours, width, times and links. */
const PASSED_VARIABLES =
  /^(NO_COLOR|FORCE_COLOR|COLUMNS|TZ|PROFILER_EDITOR|FORCE_HYPERLINK|(COLOR)?TERM|TERM_PROGRAM(_VERSION)?|(VTE|TEAMCITY)_VERSION|WT_SESSION|CURSOR_TRACE_ID|CI)$/;

/**
 * The side process's heap: a third of the memory that is left. A container's limit covers both processes, and a process
 * takes much more memory than its heap.
 */
function affordableHeapMebibytes(): number {
  const limitBytes = process.constrainedMemory() || Infinity;
  const spareBytes = limitBytes < 2 ** 53 ? limitBytes - process.memoryUsage.rss() : Infinity;
  return Math.min(LARGEST_HEAP_MEBIBYTES, Math.floor(spareBytes / 3 / MEBIBYTE));
}

function stderrTerminal(): SummaryRequest['terminal'] {
  if (!isatty(2)) return undefined;
  const { columns, isTTY } = process.stderr;
  return { columns, hasColors: isTTY && process.stderr.hasColors() };
}

/** Throws, with the cause as its message. */
function summaryOf(
  path: string,
  bytes: number,
  waitSeconds: number,
  occasion: SummaryRequest['occasion'],
): string {
  const mostMebibytes = Math.round(MEBIBYTES_A_SECOND * waitSeconds);
  if (bytes > mostMebibytes * MEBIBYTE) throw new Error(`the profile is over ${mostMebibytes} MiB`);
  const heapMebibytes = affordableHeapMebibytes();
  if (heapMebibytes < Math.max(SMALLEST_HEAP_MEBIBYTES, bytes / MEBIBYTE))
    throw new Error('too little memory is left');
  const request: SummaryRequest = {
    path,
    cwd: currentFolder(),
    terminal: stderrTerminal(),
    heapMebibytes,
    hasMemoryToSpare:
      bytes <= SMALL_PROFILE_BYTES &&
      process.availableMemory?.() >= AMPLE_MEMORY_BYTES &&
      heapMebibytes === LARGEST_HEAP_MEBIBYTES,
    waitSeconds,
    occasion,
  };
  const printed = runSideProcess(
    'modes/exit-report/summary-process.js',
    JSON.stringify(request),
    PASSED_VARIABLES,
    waitSeconds,
  );
  const answer = JSON.parse(printed) as SummaryResult;
  if ('failure' in answer) throw new Error(answer.failure);
  return answer.summary;
}

export interface SummaryOptions extends Pick<SummaryRequest, 'occasion'> {
  /** The setting that leaves source text out. */
  readonly toLeaveOut?: string;
  readonly waitSeconds?: number;
  /** Wraps the wait for the report. */
  readonly around?: (make: () => string) => string;
}

/** Prints the top sites of a finished run to stderr. Returns where the profile is, unless it is gone. Never throws. */
export function printSummary(
  output: OutputFile,
  holdsSources: boolean,
  {
    toLeaveOut = 'PROFILER_SOURCES=0',
    waitSeconds = HOST_WAIT_SECONDS,
    around = (make) => make(),
    occasion,
  }: SummaryOptions = {},
): string | undefined {
  let path, bytes;
  try {
    ({ path, bytes } = findOutput(output));
  } catch (error) {
    say(`No report on ${output.path}: ${causeOf(error)}.`);
    return undefined;
  }
  if (!hasStderr()) return path;
  if (bytes <= FILE_HEADER_BYTES) {
    say('No Node.js process was sampled.');
    return path;
  }
  const sourcesNote = holdsSources ? `The profile holds source text; ${toLeaveOut} leaves it out.\n` : '';
  try {
    writeToStderr(around(() => summaryOf(path, bytes, waitSeconds, occasion)) + sourcesNote);
  } catch (error) {
    const command = `npx --no -- profiler report ${shellWord(path, process.platform)}`;
    const which = holdsSources ? 'the profile, which holds source text' : 'the profile';
    say(`No report, as ${causeOf(error)}. To read ${which}: ${command}`);
  }
  return path;
}
