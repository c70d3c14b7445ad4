import { type Command, InvalidArgumentError, Option } from 'commander';
import { type GroupBy, GROUPINGS } from '../analysis/shares/grouping';
import { SORTS } from '../analysis/views/views';
import type { ReportOptions } from '../query/report';
import type { Format } from '../report/printers';
import { printAnswer } from './answer';
import { addFilterFlags, parseCount, parsePattern } from './filter-flags';
import { gatherPaths } from './wildcards';

type Flags = Omit<ReportOptions, 'by'> &
  Format & { by?: GroupBy | 'type' | 'test' | 'cause' | NonNullable<ReportOptions['byLabel']> };

const UNITS = `${GROUPINGS.join(', ')}, cause, type, test, label or label:KEY`;

function parseUnit(text: string): Flags['by'] {
  if (text === 'type' || text === 'test' || text === 'cause') return text;
  if (text === 'label') return {};
  if (/^label:./s.test(text)) return { key: text.slice('label:'.length) };
  const unit = GROUPINGS.find((one) => one === text);
  if (!unit) throw new InvalidArgumentError(`Give one of ${UNITS}.`);
  return unit;
}

function viewOfUnit(by: Flags['by']): ReportOptions {
  if (typeof by === 'object') return { byLabel: by };
  if (by === 'type') return { byType: true };
  if (by === 'test') return { byTest: true };
  return by === 'cause' ? { byCause: true } : { by };
}

function parsePercent(text: string): number {
  const fraction = /^(\d+(\.\d*)?|\.\d+)%?$/.test(text) ? Number.parseFloat(text) / 100 : NaN;
  if (!(fraction <= 1)) throw new InvalidArgumentError('Give a percentage from 0 to 100.');
  return fraction;
}

async function report(
  paths: string[],
  { by, json, markdown, ...flags }: Flags,
  command: Command,
): Promise<void> {
  const options = {
    ...flags,
    ...viewOfUnit(by),
  };
  const ofFrames = (['sort', 'parents', 'callers', 'callees', 'tree'] as const).find((key) => key in flags);
  if (typeof by === 'object' && ofFrames)
    command.error(
      `error: option '--by label' cannot be used with option '--${ofFrames}'. --label key=value narrows that to one label.`,
    );
  if ((by === 'type' || by === 'cause') && ofFrames)
    command.error(
      `error: option '--by ${by}' cannot be used with option '--${ofFrames}'. --focus narrows it to one function.`,
    );
  if (by === 'test' && ofFrames)
    command.error(
      `error: option '--by test' cannot be used with option '--${ofFrames}'. --label test=NAME narrows that to one test.`,
    );
  if (options.min !== undefined && !options.tree)
    command.error("error: option '--min' needs option '--tree'");
  await printAnswer('report', paths, options, { json, markdown });
}

export function addReportCommand(program: Command): void {
  const notForTables = ['callers', 'callees', 'tree'];
  const command = program
    .command('report')
    .description('show the call sites most worth changing in saved profiles')
    .argument('<path...>', 'profiles, or folders of them, to merge', gatherPaths)
    .option('--json', 'print JSON, with every site')
    .addOption(new Option('--markdown', 'print Markdown').conflicts('json'))
    .addOption(new Option('--split <unit>', 'report on each one apart').choices(['thread', 'process']))
    .option('--top <n>', 'how many findings and rows to print', parseCount)
    .option('--node-frames', "give findings and rows to Node's own code too")
    .optionsGroup('Views:')
    .option('--by <unit>', `a table of shares, or the rows of another view: ${UNITS}`, parseUnit)
    .addOption(
      new Option('--sort <column>', 'order the table by this').choices(SORTS).conflicts(notForTables),
    )
    .addOption(
      new Option('--parents <n>', 'split each row of the table by up to n calls above it')
        .argParser(parseCount)
        .conflicts(notForTables),
    )
    .option(
      '--callers <pattern>',
      'who calls this function, path, path:line:column or /regexp/',
      parsePattern,
    )
    .option('--callees <pattern>', 'what it calls', parsePattern)
    .addOption(
      new Option('--tree <direction>', 'the call tree, with recursion folded').choices([
        'top-down',
        'bottom-up',
      ]),
    )
    .option('--min <percent>', 'the smallest share that the tree shows (default: 1)', parsePercent);
  addFilterFlags(command).action(report);
}
