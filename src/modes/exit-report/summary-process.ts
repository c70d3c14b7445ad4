// The side process that makes the report at the end of a run. It takes a `SummaryRequest` as its argument, and prints a
// `SummaryResult`, both as JSON.
/* eslint-disable @typescript-eslint/no-require-imports -- Only the thread that reports loads the analysis. */
import { writeFileSync } from 'node:fs';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { causeOf, codeOf } from '../../base/messages';
import type { Occasion } from '../../report/text';

export interface SummaryRequest {
  readonly path: string;
  /** The program's working folder. Paths under it are shown relative to it. */
  readonly cwd: string;
  /** Set if the report goes to a terminal. */
  readonly terminal?: { readonly columns: number; readonly hasColors: boolean };
  readonly heapMebibytes: number;
  /** Whether the profile is so small, beside the memory that is free, that its tables cannot fill the heap. */
  readonly hasMemoryToSpare: boolean;
  readonly waitSeconds: number;
  readonly occasion?: Occasion;
}

export type SummaryResult = { readonly summary: string } | { readonly failure: string };

/** Undefined if it needs more memory than this thread may take. */
function summarize({ path, cwd, terminal, heapMebibytes, occasion }: SummaryRequest): string | undefined {
  const { lightSummaryOfFile, summaryOfFile } = require('./summary') as typeof import('./summary');
  const output = terminal
    ? { isTTY: true, columns: terminal.columns, hasColors: () => terminal.hasColors }
    : {};
  // Text is unpacked outside the heap, where the worker's limit does not hold.
  return isMainThread
    ? lightSummaryOfFile(path, output, cwd || undefined, occasion)
    : summaryOfFile(path, output, cwd || undefined, heapMebibytes * 2 ** 20, occasion);
}

function answer(result: SummaryResult): void {
  // `process.stdout` would load Node's sockets.
  writeFileSync(1, JSON.stringify(result));
}

const failureFrom = (error: unknown): SummaryResult => ({ failure: `it failed (${causeOf(error)})` });

/** A worker raises an error if it runs out of heap. The main thread would abort instead. */
function summarizeInWorker(request: SummaryRequest): void {
  // The program normally ends this process when the wait is over. This timer is for a program that was killed first.
  setTimeout(() => process.exit(1), 2000 * request.waitSeconds).unref();
  const resourceLimits = { maxOldGenerationSizeMb: request.heapMebibytes };
  const tooLarge = { failure: `it takes over ${request.heapMebibytes} MiB` };
  new Worker(__filename, { workerData: request, resourceLimits })
    .on('message', (summary?: string) => answer(summary === undefined ? tooLarge : { summary }))
    .on('error', (error) =>
      answer(codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? tooLarge : failureFrom(error)),
    );
}

function main(request: SummaryRequest): void {
  try {
    // If the machine runs out of memory anyway, this makes Linux kill this process and not the program.
    writeFileSync('/proc/self/oom_score_adj', '1000', { flag: 'r+' });
  } catch {
    // Other systems have no such setting.
  }
  let summary;
  try {
    // Starting a worker takes longer than starting Node did, so a report that needs little memory does without.
    if (request.hasMemoryToSpare) summary = summarize(request);
  } catch (error) {
    return answer(failureFrom(error));
  }
  if (summary === undefined) summarizeInWorker(request);
  else answer({ summary });
}

if (isMainThread) main(JSON.parse(process.argv[2]) as SummaryRequest);
else parentPort?.postMessage(summarize(workerData as SummaryRequest));
