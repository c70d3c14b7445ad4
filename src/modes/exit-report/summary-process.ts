// The side process that makes the report at the end of a run. Its argument is `Orders`, and it prints an `Answer`.
/* eslint-disable @typescript-eslint/no-require-imports -- Only the worker loads the analysis. */
import { writeFileSync } from 'node:fs';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { causeOf, codeOf } from '../../base/messages';

export interface SummaryRequest {
  readonly path: string;
  /** The program's working folder. Paths under it are shown relative to it. */
  readonly cwd: string;
  /** Set if the report goes to a terminal. */
  readonly terminal?: { readonly columns: number; readonly hasColors: boolean };
  readonly heapMebibytes: number;
  readonly waitSeconds: number;
}

export type SummaryResult = { readonly summary: string } | { readonly failure: string };

function summarize({ path, cwd, terminal }: SummaryRequest): string {
  const { summaryOfFile } = require('./summary') as typeof import('./summary');
  const output = terminal && { isTTY: true, columns: terminal.columns, hasColors: () => terminal.hasColors };
  return summaryOfFile(path, output ?? {}, cwd || undefined);
}

function answer(result: SummaryResult): void {
  process.stdout.write(JSON.stringify(result));
}

/** A worker that runs out of heap raises an error. The main thread would abort, and perhaps dump core. */
function summarizeInWorker(request: SummaryRequest): void {
  try {
    // Should memory run out all the same, Linux kills this process before the program.
    writeFileSync('/proc/self/oom_score_adj', '1000', { flag: 'r+' });
  } catch {
    // Other systems have no such setting.
  }
  // The program ends this process in time, unless the program has been killed.
  setTimeout(() => process.exit(1), 2000 * request.waitSeconds).unref();
  const resourceLimits = { maxOldGenerationSizeMb: request.heapMebibytes };
  new Worker(__filename, { workerData: request, resourceLimits })
    .on('message', (summary: string) => answer({ summary }))
    .on('error', (error) => {
      const isOutOfHeap = codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY';
      const cause = isOutOfHeap
        ? `it takes over ${request.heapMebibytes} MiB`
        : `it failed (${causeOf(error)})`;
      answer({ failure: cause });
    });
}

if (isMainThread) summarizeInWorker(JSON.parse(process.argv[2]) as SummaryRequest);
else parentPort?.postMessage(summarize(workerData as SummaryRequest));
