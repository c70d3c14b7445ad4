import type { ViewRow } from '../../analysis/views/views';
import { matchingFrames } from '../../analysis/select/pattern';
import type { SampleChoice } from '../../analysis/shares/selection';
import { ProfilerError } from '../../base/errors';
import { count, percent, plural } from '../../base/numbers';
import { optionError, shown, wholeNumberFrom } from '../../base/options';
import { SourceText } from '../../html/source-lines';
import { locationOf, sharePhrase, textOf } from '../../phrases/sites';
import { NONE } from '../../profile/model';
import { PATTERN } from '../../query/filters';
import { rowsWhere } from '../../query/follow-ups';
import { ask } from '../../query/questions';
import type { Reader, Scope } from '../../query/reader';
import { joinBlocks } from '../../report/layout';
import { AgentLayout } from '../layout';
import { marked } from '../marking';
import type { Answer } from '../pages';
import { questionTool } from './question-tool';
import { placePhrase, statusLines } from './wording';

type SourceArguments = SampleChoice & { readonly site: string; readonly around?: number };

const DEFAULT_LINES_AROUND = 10;
const MOST_LINES_AROUND = 2000;
const MOST_CALLS = 8;
const WITH_LINE = /^(.+?):(\d+)(?::\d+)?$/s;

/** The sampled sites that match, most hits first. */
function sitesMatching({ data, table }: Scope, pattern: string): number[] {
  const isMatch = matchingFrames(data, [pattern]);
  const sites = new Set(data.frames.site.filter((site, frame) => site !== NONE && isMatch[frame]));
  return table.ranking.filter((site) => sites.has(site));
}

/** `line` is set if the pattern names a line that has no sample. `sites` are then those of its file. */
function placeOf(scope: Scope, pattern: string): { sites: number[]; line?: number } {
  const [, path, line] = WITH_LINE.exec(pattern) ?? [];
  // A function starts at a column at which no call is, so a location that does not match is tried without its column.
  const tries = path ? [pattern, `${path}:${line}`, path] : [pattern];
  for (const one of tries) {
    const sites = sitesMatching(scope, one);
    if (sites.length > 0) return { sites, line: one === path ? Number(line) : undefined };
  }
  throw optionError(
    `No sampled site matches ${shown(pattern)}. Give a location or a function that another answer names. ` +
      'Source comes from the profile, so a file with no samples cannot be shown.',
  );
}

function noSource(file: string): ProfilerError {
  return new ProfilerError(
    'ERR_PROFILER_NO_SOURCE',
    `The profile does not hold the text of ${shown(file)}. Text is left out for Node's own code, for very large scripts, ` +
      "with PROFILER_SOURCES=0, and in other tools' formats. Read the file itself.",
  );
}

/** In a line of minified code, `line` keeps the surroundings of the chosen call. */
function codeOn(source: SourceText, line: number, { data }: Scope, site: number): string {
  const mark = source.markOf(site, data.sites[site]);
  const { pieces } = source.line(line, mark?.line === line ? [mark] : []);
  return pieces.map(({ text }) => text.replaceAll('\t', '  ')).join('');
}

function answer(
  reader: Reader,
  { site: pattern, around = DEFAULT_LINES_AROUND, ...filters }: SourceArguments,
): Answer {
  const layout = new AgentLayout();
  const status = ask(reader, 'status', filters);
  const scope = reader.scope(filters);
  const { data, table } = scope;
  const { sites, line: unsampledLine } = placeOf(scope, pattern);
  const chosen = data.sites[sites[0]];
  const source = SourceText.of(data.sites, sites[0]);
  const file = layout.path(chosen.file);
  if (!source) throw noSource(file);

  // A script that `vm` ran with a line offset has other line numbers than its text.
  const offset = chosen.line - source.lineOf(chosen);
  const [start, end] = [1 + offset, source.lineCount + offset];
  const middle = unsampledLine ?? chosen.line;
  if (middle < start || middle > end)
    throw optionError(`${shown(file)} has only the lines ${start} to ${end}.`);
  const [first, last] = [Math.max(start, middle - around), Math.min(end, middle + around)];
  const isListed = ({ file: own, line }: Pick<ViewRow, 'file' | 'line'>) =>
    own === chosen.file && line !== null && line >= first && line <= last;

  const rows = rowsWhere(scope, { by: 'line', nodeFrames: true }, isListed);
  const shares = new Map(rows.map(({ line, total }) => [line, percent(total.fraction)]));
  const listing = Array.from({ length: last - first + 1 }, (_, index) => {
    const line = first + index;
    const margin = `${(shares.get(line) ?? '').padStart(6)} ${String(line).padStart(String(last).length)}`;
    return `${margin} ${line === middle ? '>' : '|'} ${codeOn(source, line - offset, scope, sites[0])}`.trimEnd();
  });
  const calls = table.ranking.filter((site) => isListed(data.sites[site]));
  const callRows = calls.slice(0, MOST_CALLS).map((one) => {
    const site = table.describe(one);
    return {
      numbers: [sharePhrase(site)],
      depth: 0,
      name: textOf(site) ?? '',
      location: locationOf(site, layout),
    };
  });

  const site = table.describe(sites[0]);
  const otherFiles = [...new Set(sites.map((one) => layout.path(data.sites[one].file)))].slice(1);
  const whole = status.overview.metric ? `bytes ${status.overview.metric}` : 'samples';
  return {
    conclusion:
      unsampledLine === undefined
        ? `${placePhrase(textOf(site), locationOf(site, layout))} has ${sharePhrase(site)} of the ${whole}.`
        : `No sample is on ${marked(`${file}:${middle}`)}.`,
    body: joinBlocks([
      statusLines(status, layout),
      [
        ...layout.heading(file, "As it was when recorded. A line's share includes what it calls."),
        ...listing,
      ],
      layout.table({ headers: ['share'], subject: 'calls on these lines', rows: callRows }),
    ]),
    leftOut: [
      ...(first > start || last < end
        ? [
            `the rest of the file's ${count(source.lineCount)} lines. Raise "around", or give another line as "site".`,
          ]
        : []),
      ...(listing.some((line) => line.includes(' … '))
        ? ['parts of long lines, at " … ". Read the file itself.']
        : []),
      ...(calls.length > MOST_CALLS
        ? [`${plural(calls.length - MOST_CALLS, 'smaller call')} on these lines. Lower "around" to see them.`]
        : []),
      ...(otherFiles.length > 0
        ? [
            `matches in ${plural(otherFiles.length, 'other file')}. Give one as "site": ${marked(otherFiles.join(', '))}`,
          ]
        : []),
    ],
  };
}

export const source = questionTool('callSites', {
  description:
    'The source around a site, as the profile saved it, with the share of each line. ' +
    "Given a function or a file, it shows that one's costliest line.",
  required: ['site'],
  rules: (filters) => ({ site: PATTERN, around: wholeNumberFrom(0, MOST_LINES_AROUND), ...filters }),
  answer,
});
