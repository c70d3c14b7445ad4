import type { CallTotals } from '../../analysis/calls/summary';
import { span } from '../../base/numbers';
import { countPhrase, quantileName, quantilePhrase } from '../../phrases/calls';
import { filtersIn } from '../../query/filters';
import { ask } from '../../query/questions';
import { callsText } from '../../report/calls';
import { AgentLayout } from '../layout';
import { marked } from '../marking';
import { questionTool } from './question-tool';
import { rowsPast } from './wording';

const DEFAULT_NAMES = 3;

function conclusionOf({ names, count }: CallTotals): string {
  const first = names.at(0);
  if (!first || count === 0) return 'No tracked call ended.';
  const figures = first.quantiles
    .filter(({ quantile }) => quantile === 0.5 || quantile === 0.99)
    .map((one) => `, ${quantileName(one)} ${quantilePhrase(one)}`);
  return `Most tracked time is in ${marked(first.name)}: ${countPhrase(first)}, ${span(first.totalMs)} in all${figures.join('')}.`;
}

export const calls = questionTool('calls', {
  description:
    'How long tracked calls, such as HTTP requests, took: median, p99, outliers, and what they waited for. ' +
    'Needs a profile recorded with --track http or --track file:function.',
  answer(reader, options, paths) {
    const layout = new AgentLayout();
    const { top = options.call?.length ?? DEFAULT_NAMES } = options;
    const body = callsText(reader, { ...options, top }, layout, paths);
    const totals = ask(reader, 'callTotals', { ...filtersIn(options), top: 1 });
    return {
      conclusion: conclusionOf(totals),
      body,
      headings: layout.headings,
      leftOut: rowsPast(top, totals.nameCount, 'name').map((rest) => `the details of ${rest}`),
      next: '`report` with "call" and "duration" says why the slow calls were slow.',
    };
  },
});
