/* eslint-disable @typescript-eslint/no-require-imports -- A near-empty profile must not pay for the analysis. */
import { plural } from '../../base/numbers';
import { printable } from '../../base/printable';
import { recordsOf } from '../../formats/read/byte-reader';
import type { ChunkedFile } from '../../formats/read/chunks';
import { openFile } from '../../formats/read/files';
import { SampleStore } from '../../formats/read/sample-store';
import { decodeSamples } from '../../formats/read/samples';
import { DecodedStream } from '../../formats/read/stream-decoder';
import type { ProfileData, SampleTable } from '../../profile/model';
import { BUSY_KINDS, RecordType, SampleKind } from '../../profile/records';
import { commandOn } from '../../report/commands';
import { type Output, Terminal } from '../../report/terminal';
import type { Occasion } from '../../report/text';
import { withinParsedLength } from '../../sources/parse';

/** With fewer busy samples, a share of one half has an interval over 45 points wide. */
const FEWEST_TO_RANK = 20;
/** Past this, decoding twice would cost more than loading the analysis for nothing. */
const MOST_BYTES_TO_PEEK_AT = 4 * 2 ** 20;
/** With this many idle instants and hardly a busy one, the program was waiting, and not merely short. */
const LEAST_IDLE_TO_NAME = 400;
/** In characters. */
const MOST_LIGHTLY_PARSED = 2 ** 21;
/** In bytes. */
const MOST_LIGHTLY_UNPACKED = 32 * 2 ** 20;

class TooMuchText extends Error {}

const busyWeightOf = ({ weight, kind }: SampleTable) =>
  weight.reduce((sum, each, row) => (kind[row] < BUSY_KINDS ? sum + each : sum), 0);

/** Whether some one record has enough samples to rank. That is soon seen, and spares decoding a stream twice. */
function isPlainlyBusy({ streams, input }: ChunkedFile): boolean {
  for (const { type, body } of recordsOf(
    streams.flatMap(({ payloads }) => payloads),
    input,
  )) {
    if (type !== RecordType.samples) continue;
    const samples = decodeSamples(
      [{ body, stacks: Infinity, labelSets: Infinity }],
      input,
      new SampleStore(),
    );
    if (busyWeightOf(samples) >= FEWEST_TO_RANK) return true;
  }
  return false;
}

/** The instants of a file with too few busy ones to rank and nothing to warn of; otherwise undefined. */
function instantsIfNearlyEmpty(file: ChunkedFile): { busy: number; idle: number } | undefined {
  const { streams, input, tornBytes } = file;
  const bytes = streams
    .flatMap((stream) => stream.payloads)
    .reduce((sum, payload) => sum + payload.length, 0);
  if (tornBytes > 0 || bytes > MOST_BYTES_TO_PEEK_AT || isPlainlyBusy(file)) return undefined;
  let [busy, idle] = [0, 0];
  for (const stream of streams) {
    const { samples, notices, description, tests, pool } = new DecodedStream(stream, input);
    // Counts, targets, a condition, allocations and tests have something to say however short the run.
    if (/"(holds|until|memoryGap)":/.test(description) || tests.runs.length > 0) return undefined;
    busy += busyWeightOf(samples);
    idle += samples.weight.reduce(
      (sum, each, row) => (samples.kind[row] === SampleKind.idle ? sum + each : sum),
      0,
    );
    busy += pool?.rows.instants.reduce((sum, instants) => sum + instants) ?? 0;
    if (busy >= FEWEST_TO_RANK || notices.length > 0 || samples.kind.includes(SampleKind.dropped))
      return undefined;
  }
  return { busy, idle };
}

/** Undefined if its packed texts hold more bytes than this. They may hold many times the size of the file. */
function dataWithin(file: ChunkedFile, mostUnpackedBytes: number): ProfileData | undefined {
  const { profileDataOf } =
    require('../../formats/read/merger') as typeof import('../../formats/read/merger');
  const beforeUnpacking = (totalBytes: number) => {
    if (totalBytes > mostUnpackedBytes) throw new TooMuchText();
  };
  try {
    return profileDataOf(file, { beforeUnpacking });
  } catch (error) {
    if (error instanceof TooMuchText) return undefined;
    throw error;
  }
}

/**
 * The short report for the end of a run, laid out for `output`. Undefined if the file's packed texts hold over
 * `mostUnpackedBytes`. Throws a ProfilerError if the file is unreadable.
 */
export function summaryOfFile(
  path: string,
  output: Output,
  cwd?: string,
  mostUnpackedBytes = Infinity,
  occasion?: Occasion,
): string | undefined {
  const terminal = new Terminal(output, process.env, cwd);
  const file = openFile(path);
  const few = instantsIfNearlyEmpty(file);
  let lines: string[];
  const next = [`Full report: ${commandOn('report', [path], terminal)}`];
  if (!few) {
    const data = dataWithin(file, mostUnpackedBytes);
    if (!data) return undefined;
    const { briefReport } = require('../../report/text') as typeof import('../../report/text');
    lines = [...terminal.withLinks(briefReport(data, terminal, occasion), data.streams)];
    if (data.streams.some(({ tracked }) => tracked?.durations.length))
      next.unshift(`Durations: ${commandOn('calls', [path], terminal)}`);
  } else {
    const why =
      few.idle >= LEAST_IDLE_TO_NAME
        ? 'The event loop was idle, waiting for a request, a reply or a timer. Sample the program while it works.'
        : 'Keep the program busy for a few seconds.';
    lines = terminal.wrap(
      `profiler: ${plural(few.busy, 'sample')} of busy time, too few to rank sites. ${why}`,
    );
  }
  return `${[...lines, ...next.map(printable)].join('\n')}\n`;
}

/** The same, or undefined if the texts and syntax trees that it needs could take over some hundreds of megabytes. */
export function lightSummaryOfFile(
  path: string,
  output: Output,
  cwd?: string,
  occasion?: Occasion,
): string | undefined {
  return withinParsedLength(MOST_LIGHTLY_PARSED, () =>
    summaryOfFile(path, output, cwd, MOST_LIGHTLY_UNPACKED, occasion),
  );
}
