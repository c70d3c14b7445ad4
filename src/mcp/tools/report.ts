import type { CallComparison } from '../../analysis/calls/comparison';
import { oneOf, optionError, type Rule, textRule } from '../../base/options';
import { capitalized } from '../../base/capitalized';
import { bottleneckSentences, remarksAround } from '../../phrases/bottleneck';
import { comparisonCaveats, comparisonSentences, comparisonTitle } from '../../phrases/calls';
import { doesPoolReplaceFindings, isPoolFirst } from '../../phrases/pool';
import { headline } from '../../phrases/run';
import { gainPhrase, locationOf, sharePhrase, textOf } from '../../phrases/sites';
import { ask, rulesOf } from '../../query/questions';
import type { Reader } from '../../query/reader';
import { READABLE, type Report, type ReportOptions } from '../../query/report';
import { isRunningFirst } from '../../report/comparison-blocks';
import { joinBlocks, noticeLines } from '../../report/layout';
import { textOfReport } from '../../report/text';
import { viewBlocks } from '../../report/view-blocks';
import { AgentLayout } from '../layout';
import { marked } from '../marking';
import type { Answer } from '../pages';
import { questionTool } from './question-tool';
import { firstRowSentence, leakSentence, placePhrase, SHOW_SOURCE, statusLines } from './wording';

type ReportArguments = Omit<ReportOptions, 'by'> & { readonly by?: string; readonly labelKey?: string };

const SENTENCE_BYTES = 600;

/** An option such as `byCause` asks for a view. Here, as on the command line, it is the value `cause` of `by`. */
const VIEW_OPTION = /^by[A-Z]/;
const HAVE_THEIR_OWN_TOOLS = ['callers', 'callees'];

function rules(all: Record<string, Rule>): Record<string, Rule> {
  const views = Object.keys(all).filter((name) => VIEW_OPTION.test(name));
  const dropped = ['size', ...HAVE_THEIR_OWN_TOOLS, ...views];
  return {
    ...Object.fromEntries(Object.entries(all).filter(([name]) => !dropped.includes(name))),
    by: oneOf([...all.by.shape!.enum!, ...views.map((name) => name.slice('by'.length).toLowerCase())]),
    labelKey: textRule("a label's key"),
  };
}

function optionsOf({ by, labelKey, ...rest }: ReportArguments): ReportOptions {
  if (labelKey !== undefined && (by ?? 'label') !== 'label')
    throw optionError('The option "labelKey" goes only with {"by":"label"}.');
  if (rest.min !== undefined && !rest.tree) throw optionError('The option "min" needs the option "tree".');
  if (by === 'label' || labelKey !== undefined) return { ...rest, byLabel: { key: labelKey } };
  const view = by && `by${capitalized(by)}`;
  return { ...rest, ...(view && (view in rulesOf('report') ? { [view]: true } : { by })) } as ReportOptions;
}

function findingSentence(report: Report, layout: AgentLayout): string {
  const { findings, overview } = report;
  const [{ site, rank }] = findings;
  const place = placePhrase(textOf(site), locationOf(site, layout));
  const share = `${sharePhrase(site)} of the ${overview.metric ? `bytes ${overview.metric}` : 'samples'}`;
  const gain = gainPhrase(site, overview.speedupOf);
  return [
    overview.metric
      ? `The first line to look at is ${place}, with ${share}: ${gain}.`
      : `The call most worth changing is ${place}, with ${share}. Without it: ${gain}.`,
    ...(findings.at(1)?.rank === rank ? ['The samples cannot tell it from the next finding.'] : []),
    ...remarksAround(report).before,
  ].join(' ');
}

function comparisonConclusion(comparison: CallComparison, layout: AgentLayout): string {
  const [opening] = comparisonSentences(comparison);
  const site = isRunningFirst(comparison) ? comparison.sites.at(0) : undefined;
  return [
    firstRowSentence(layout) ?? marked(`${comparisonTitle(comparison)}. ${opening}`, SENTENCE_BYTES),
    ...(site?.typical && !site.differs
      ? ['The samples cannot tell its share from that in typical calls.']
      : []),
    ...comparisonCaveats(comparison),
  ].join(' ');
}

/** Follows the order of the report, which puts first what matters most. */
function conclusionOf(report: Report, { metric }: ReportOptions, layout: AgentLayout): string {
  const { overview, memory, comparison, findings } = report;
  if (memory?.leaks.length && metric === undefined) return leakSentence(memory.leaks, layout);
  if (comparison) return comparisonConclusion(comparison, layout);
  if (overview.samples === 0) return `There is no sample to report on: ${marked(headline(overview))}.`;
  const limit = bottleneckSentences(report, layout).map((text) => marked(text, SENTENCE_BYTES));
  if (limit.length > 0 && (isPoolFirst(report) || doesPoolReplaceFindings(report))) return limit[0];
  return findings.length > 0
    ? findingSentence(report, layout)
    : ['No call site stands out.', ...limit].join(' ');
}

function viewAnswer(report: Report, options: ReportOptions): Answer {
  const layout = new AgentLayout();
  const notices = [...report.notices, ...report.inputNotices];
  const blocks = [
    statusLines({ overview: report.overview, notices }, layout),
    ...viewBlocks(report.views, options, layout),
  ];
  const { table, tree, causes } = report.views;
  const top = options.top ?? (table ? READABLE.rows : Infinity);
  const isFull = [table, tree].some((view) => view && view.rows.length >= top);
  return {
    conclusion: firstRowSentence(layout) ?? 'This view has no rows.',
    body: joinBlocks(blocks),
    headings: layout.headings,
    leftOut: [
      ...(isFull ? [`any rows past the first ${top}. For more, add {"top":${2 * top}}.`] : []),
      ...(causes?.rows.some(({ sites, siteCount }) => sites.length < siteCount)
        ? ['the smaller sites of each cause. "top" sets how many are shown.']
        : []),
    ],
  };
}

function answer(reader: Reader, given: ReportArguments): Answer {
  const options = optionsOf(given);
  const report = ask(reader, 'report', options);
  if (Object.keys(report.views).length > 0 && !options.split) return viewAnswer(report, options);
  const layout = new AgentLayout();
  // A terminal has these last. Here they could then fall on a page that is never asked for.
  const body = joinBlocks([
    noticeLines(report.inputNotices, layout),
    [textOfReport({ ...report, inputNotices: [] }, options, layout)],
  ]);
  return {
    conclusion: conclusionOf(report, options, layout),
    body,
    headings: layout.headings,
    leftOut: ['smaller findings and sites. "top" gives more findings, and {"by":"site"} ranks every site.'],
    next: `${SHOW_SOURCE} \`callers\` and \`callees\` take one as "pattern". After a change, record to another file and call \`diff\`.`,
  };
}

export const report = questionTool('report', {
  description:
    'Start here. Says which call in a Node.js profile is most worth changing (file:line:column), what that would ' +
    'gain, what limits the run, and any leak. With "metric" it ranks the lines that allocate. With "by" or "tree" it ' +
    'gives a table instead. With "duration" it says what slow tracked calls did that the others did not. ' +
    'With "trace" it reports on one OpenTelemetry trace, and {"by":"trace"} lists them. ' +
    'Record a profile with `npx --no -- profiler run -o app.prof app.js`.',
  rules,
  answer,
});
