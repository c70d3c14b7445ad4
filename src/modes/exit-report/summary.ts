/* eslint-disable @typescript-eslint/no-require-imports -- A near-empty profile must not pay for the analysis. */
import { plural } from '../../base/numbers';
import { printable } from '../../base/printable';
import type { ChunkedFile } from '../../formats/read/chunks';
import { openFile } from '../../formats/read/files';
import { DecodedStream } from '../../formats/read/stream-decoder';
import { BUSY_KINDS, SampleKind } from '../../profile/records';
import { commandOn } from '../../report/commands';
import { type Output, Terminal } from '../../report/terminal';

/** With fewer busy samples, a share of one half has an interval over 45 points wide. */
const FEWEST_TO_RANK = 20;
/** Past this, decoding twice would cost more than loading the analysis for nothing. */
const MOST_BYTES_TO_PEEK_AT = 4 * 2 ** 20;

/** The busy samples of a file with too few to rank and nothing to warn of; otherwise undefined. */
function busyIfNearlyEmpty({ streams, input, tornBytes }: ChunkedFile): number | undefined {
  const bytes = streams
    .flatMap((stream) => stream.payloads)
    .reduce((sum, payload) => sum + payload.length, 0);
  if (tornBytes > 0 || bytes > MOST_BYTES_TO_PEEK_AT) return undefined;
  let busy = 0;
  for (const stream of streams) {
    const { samples, notices, description, tests, pool } = new DecodedStream(stream, input);
    // Counts, targets, a condition, allocations and tests have something to say however short the run.
    if (/"(holds|until|memoryGap)":/.test(description) || tests.runs.length > 0) return undefined;
    busy += samples.weight.reduce(
      (sum, weight, row) => (samples.kind[row] < BUSY_KINDS ? sum + weight : sum),
      0,
    );
    busy += pool?.rows.instants.reduce((sum, instants) => sum + instants) ?? 0;
    if (busy >= FEWEST_TO_RANK || notices.length > 0 || samples.kind.includes(SampleKind.dropped))
      return undefined;
  }
  return busy;
}

/** The short report for the end of a run, laid out for `output`. Throws a ProfilerError if the file is unreadable. */
export function summaryOfFile(path: string, output: Output, cwd?: string): string {
  const terminal = new Terminal(output, process.env, cwd);
  const file = openFile(path);
  const busy = busyIfNearlyEmpty(file);
  let lines: string[];
  const next = [`Full report: ${commandOn('report', [path], terminal)}`];
  if (busy === undefined) {
    const { profileDataOf } = require('../../formats/load') as typeof import('../../formats/load');
    const { briefReport } = require('../../report/text') as typeof import('../../report/text');
    const data = profileDataOf(file);
    lines = briefReport(data, terminal);
    if (data.streams.some(({ tracked }) => tracked?.durations.length))
      next.unshift(`Durations: ${commandOn('calls', [path], terminal)}`);
  } else {
    lines = terminal.wrap(
      `profiler: ${plural(busy, 'sample')} of busy time, too few to rank sites. Keep the program busy for a few seconds.`,
    );
  }
  return `${[...lines, ...next.map(printable)].join('\n')}\n`;
}
