import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { DiffOptions } from '../analysis/diff/diff';
import { ProfilerError } from '../base/errors';
import { printable } from '../base/printable';
import { beginStep } from '../base/progress';
import type { PageText } from '../html/page-text';
import { type MetricName, METRICS } from '../profile/memory';
import type { TimeRange } from '../profile/stretch';
import { parseUnits } from './diff';
import { print } from './output';
import { beginProgress, endProgress } from './progress-line';
import { addTimeFlags, rangeFlag } from './time-flags';
import { gatherPaths } from './wildcards';

interface HtmlFlags extends TimeRange {
  readonly output?: string;
  readonly before?: string[];
  readonly beforeRange?: TimeRange;
  readonly units?: DiffOptions['units'];
  readonly metric?: MetricName;
  readonly sources: boolean;
  readonly wholeFiles?: boolean;
  readonly open?: boolean;
}

const PROFILE_ENDING = /(?<=.)(?:\.(?:prof|cpuprofile|pprof|pb|speedscope|json|folded|collapsed|gz))+$/i;

const HOLDS: Record<PageText, string> = {
  none: '',
  'sampled lines': ', which holds the sampled lines of source and a few around them',
  'whole files': ', which holds the whole source text of every sampled file',
};

function say(message: string): void {
  endProgress();
  process.stderr.write(`profiler: ${printable(message)}\n`);
}

/** Beside the profile or its folder, and named after it. */
function pageBeside(profile: string): string {
  const path = /(?:^|[\\/])\.\.?[\\/]*$/.test(profile) ? resolve(profile) : profile;
  return join(dirname(path), `${basename(path).replace(PROFILE_ENDING, '')}.html`);
}

/** Whether the file is there and holds something other than HTML, as after `profiler html -o *.prof`. */
function holdsOtherData(path: string): boolean {
  try {
    if (/\.html?$/i.test(path) || !statSync(path).isFile()) return false;
    const [fd, start] = [openSync(path, 'r'), Buffer.alloc(1)];
    const size = readSync(fd, start);
    closeSync(fd);
    return size > 0 && start.toString() !== '<';
  } catch {
    // Writing it will say why.
    return false;
  }
}

async function writePage(paths: string[], flags: HtmlFlags): Promise<void> {
  const { output = pageBeside(paths[0]), beforeRange, units, open } = flags;
  const before = flags.before ?? (beforeRange && paths);
  beginProgress();
  // Loaded here, so that the other commands start without them.
  const { loadProfileData } = await import('../formats/load.js');
  const { loadRuns } = await import('../api/diff.js');
  const { contentsInRange, pageTextOf } = await import('../api/html.js');
  const { modelsOf } = await import('../html/contents.js');
  const { pageOf } = await import('../html/page.js');
  const { savePieces } = await import('../formats/save.js');
  const runs = before && { before: loadRuns(before, beforeRange), after: loadRuns(paths, flags) };
  const data = runs?.after.at(0)?.data ?? loadProfileData(paths, flags);
  beginStep('writing the page');
  const contents = contentsInRange({ data, comparison: runs && { runs, units } });
  const text = pageTextOf(flags);
  const page = pageOf(contents, text, flags.metric);
  if (output === '-') return print(page);
  savePieces(output, page);
  const hasText = modelsOf(contents).some(({ sites }) => sites.some((site) => site.fileText() !== null));
  say(`Wrote ${output}${HOLDS[hasText ? text : 'none']}.`);
  if (!open) return;
  const { openInBrowser } = await import('../html/open-in-browser.js');
  const fault = await openInBrowser(output);
  if (fault) say(`No browser was opened, as ${fault}. Open the file yourself, or name a browser in BROWSER.`);
}

/** For `run --open`. A failure here must not change how the program is seen to have ended. */
export async function openReport(profile: string): Promise<void> {
  try {
    await writePage([profile], { sources: true, open: true });
  } catch (error) {
    say(`The HTML report was not written. ${(error as Error).message}`);
  }
}

async function html(paths: string[], flags: HtmlFlags, command: Command): Promise<void> {
  if (flags.units && !flags.before && !flags.beforeRange)
    command.error("error: option '--units' needs option '--before'");
  if (flags.open && flags.output === '-') command.error("error: option '--open' needs a file to open");
  if (flags.output !== undefined && holdsOtherData(flags.output)) {
    throw new ProfilerError(
      'ERR_PROFILER_INVALID_OPTION',
      `"${flags.output}" holds something other than a page, and would be lost. Give -o a name that ends in .html.`,
    );
  }
  await writePage(paths, flags);
}

export function addHtmlCommand(program: Command): void {
  addTimeFlags(program.command('html'))
    .description('write the interactive report: one HTML file that works offline')
    .argument('<path...>', 'profiles, or folders of them, to merge', gatherPaths)
    .option(
      '-o, --output <file>',
      'where to write it; - is standard output (default: beside the first profile)',
    )
    .option(
      '--before <path>',
      'add a diff against this profile or folder; may be repeated',
      (path: string, earlier: string[] = []) => [...earlier, path],
    )
    .addOption(
      rangeFlag(
        'before-range',
        'add a diff against this time, as in 13:00..14:00, of --before or else of the same paths',
      ),
    )
    .addOption(
      new Option('--metric <metric>', 'open on time, bytes allocated, or bytes still alive').choices(METRICS),
    )
    .option('--units <before:after>', 'the work done in a run of each side, as for diff', parseUnits)
    .addOption(
      new Option(
        '--whole-files',
        'put in all of each sampled file (default: only the lines near samples)',
      ).conflicts('sources'),
    )
    .option('--no-sources', 'leave source text out of the page')
    .option('--open', 'open it in a browser')
    .action(html);
}
