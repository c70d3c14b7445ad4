import { type Command, InvalidArgumentError, Option } from 'commander';
import { GROUPINGS } from '../analysis/shares/grouping';
import { SORTS } from '../analysis/views/views';
import type { ReportOptions } from '../query/report';
import type { Format } from '../report/printers';
import { printAnswer } from './answer';
import { addFilterFlags, parseCount, parsePattern } from './filter-flags';
import { briefFlag } from './json-flags';
import { locationsFlag } from './locations';
import { gatherPaths } from './wildcards';

/** The units of `--by` that are not frames, each with what narrows a view of frames to one of its rows. */
const OTHER_UNITS = {
  cause: { view: { byCause: true }, hint: '--focus narrows it to one function.' },
  type: { view: { byType: true }, hint: '--focus narrows it to one function.' },
  test: { view: { byTest: true }, hint: '--label test=NAME narrows that to one test.' },
  span: { view: { bySpan: true }, hint: '--span NAME narrows that to one span.' },
  trace: { view: { byTrace: true }, hint: '--trace ID narrows that to one trace.' },
  label: { view: { byLabel: {} }, hint: '--label key=value narrows that to one label.' },
};

interface Unit {
  readonly name: string;
  readonly view: ReportOptions;
  /** Only for a unit that is not frames. */
  readonly hint?: string;
}

type Flags = Omit<ReportOptions, 'by'> & Format & { by?: Unit };

const UNITS = `${[...GROUPINGS, ...Object.keys(OTHER_UNITS)].join(', ')} or label:KEY`;

function parseUnit(name: string): Unit {
  if (/^label:./s.test(name))
    return { ...OTHER_UNITS.label, name: 'label', view: { byLabel: { key: name.slice('label:'.length) } } };
  if (Object.hasOwn(OTHER_UNITS, name)) return { name, ...OTHER_UNITS[name as keyof typeof OTHER_UNITS] };
  const by = GROUPINGS.find((one) => one === name);
  if (!by) throw new InvalidArgumentError(`Give one of ${UNITS}.`);
  return { name, view: { by } };
}

function parsePercent(text: string): number {
  const fraction = /^(\d+(\.\d*)?|\.\d+)%?$/.test(text) ? Number.parseFloat(text) / 100 : NaN;
  if (!(fraction <= 1)) throw new InvalidArgumentError('Give a percentage from 0 to 100.');
  return fraction;
}

async function report(
  paths: string[],
  { by, json, brief, markdown, format, ...flags }: Flags,
  command: Command,
): Promise<void> {
  const options = { ...flags, ...by?.view };
  const ofFrames = (['sort', 'parents', 'callers', 'callees', 'tree'] as const).find((key) => key in flags);
  if (by?.hint && ofFrames)
    command.error(`error: option '--by ${by.name}' cannot be used with option '--${ofFrames}'. ${by.hint}`);
  if (options.min !== undefined && !options.tree)
    command.error("error: option '--min' needs option '--tree'");
  await printAnswer('report', paths, options, { json, brief, markdown, format });
}

export function addReportCommand(program: Command): void {
  const notForTables = ['callers', 'callees', 'tree'];
  const command = program
    .command('report')
    .description('show the call sites most worth changing in saved profiles')
    .argument('<path...>', 'profiles, or folders of them, to merge', gatherPaths)
    .option('--json', 'print JSON, with every site')
    .addOption(briefFlag())
    .addOption(new Option('--markdown', 'print Markdown').conflicts('json'))
    .addOption(locationsFlag())
    .addOption(new Option('--split <unit>', 'report on each one apart').choices(['thread', 'process']))
    .option('--top <n>', 'how many findings and rows to print; in JSON, the most in any list', parseCount)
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
