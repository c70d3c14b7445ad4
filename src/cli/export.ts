import { statSync } from 'node:fs';
import { type Command, Option } from 'commander';
import type { CallFilter } from '../analysis/select/call-filter';
import type { TagFilter } from '../analysis/select/filter';
import { optionError } from '../base/options';
import { printable } from '../base/printable';
import { beginStep } from '../base/progress';
import type { MetricName } from '../profile/memory';
import { type Clock, EXCHANGE_FORMATS, type ExchangeFormat } from '../profile/model';
import type { TimeRange } from '../profile/stretch';
import { addTagFlags, callFlag, durationFlag, metricFlag } from './filter-flags';
import { print } from './output';
import { beginProgress, endProgress } from './progress-line';
import { addTimeFlags } from './time-flags';
import { gatherPaths } from './wildcards';

interface ExportFlags extends TimeRange, CallFilter, TagFilter {
  readonly format?: ExchangeFormat;
  readonly output?: string;
  readonly metric?: MetricName;
  readonly clock?: Clock;
  readonly regexpPatterns?: boolean;
}

const FILE_NAMES: Record<ExchangeFormat, RegExp> = {
  pprof: /\.(?:pprof(?:\.gz)?|pb\.gz)$/i,
  cpuprofile: /\.cpuprofile$/i,
  speedscope: /\.speedscope(?:\.json)?$/i,
  folded: /\.(?:folded|collapsed)$/i,
  heapprofile: /\.heapprofile$/i,
};

function identityOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { bigint: true });
    return stats.isFile() ? `${stats.dev} ${stats.ino}` : undefined;
  } catch {
    // Reading or writing it will say why.
    return undefined;
  }
}

async function exportProfiles(
  paths: string[],
  { format, output = '-', clock, from, to, ...choice }: ExportFlags,
): Promise<void> {
  format ??= EXCHANGE_FORMATS.find((name) => FILE_NAMES[name].test(output));
  if (!format) throw optionError(`Choose a format with --format: ${EXCHANGE_FORMATS.join(', ')}.`);
  if (output === '-' && format === 'pprof' && process.stdout.isTTY) {
    throw optionError('pprof is binary, so name a file for it, as in -o profile.pb.gz.');
  }
  const target = output === '-' ? undefined : identityOf(output);
  if (target && paths.some((path) => identityOf(path) === target)) {
    throw optionError(
      `"${output}" is the profile being read, and an export holds less. Give -o another name.`,
    );
  }
  beginProgress();
  // Loaded here, so that the other commands start without them.
  const { loadProfileData } = await import('../formats/load.js');
  const { exportFile, exportPieces } = await import('../api/export.js');
  const { ask, loadOptionsFor } = await import('../query/questions.js');
  const { Reader } = await import('../query/reader.js');
  const { distortionNotices } = await import('../analysis/views/counts.js');
  const data = loadProfileData(paths, loadOptionsFor('callSites', { from, to, ...choice }));
  beginStep('exporting');
  if (output === '-') await print(exportPieces(data, format, clock, choice));
  else exportFile(data, output, format, clock, choice);
  const notices = data.sourceFaults ? ask(new Reader(data), 'status', {}).notices : [];
  const onPositions = notices.filter(({ code }) => code === 'source-map' || code === 'changed-code');
  endProgress();
  for (const { message } of [...distortionNotices(data.streams), ...data.notices, ...onPositions])
    process.stderr.write(`profiler: ${printable(message)}\n`);
}

export function addExportCommand(program: Command): void {
  const command = addTimeFlags(program.command('export'))
    .description('convert profiles for another tool')
    .argument('<path...>', 'profiles, or folders of them, to merge', gatherPaths)
    .addOption(
      new Option('--format <format>', "what to write (default: by the output's name)").choices(
        EXCHANGE_FORMATS,
      ),
    )
    .option('-o, --output <file>', 'where to write it (default: standard output)')
    .addOption(metricFlag())
    .addOption(
      new Option(
        '--clock <clock>',
        'count all busy time, or only time on a CPU (default: as recorded)',
      ).choices(['wall', 'cpu']),
    );
  addTagFlags(command)
    .addOption(callFlag())
    .addOption(durationFlag())
    .option('--regexp-patterns', 'name each regular expression by its pattern')
    .action(exportProfiles);
}
