import type { Stalls } from '../../analysis/stalls/stalls';
import { duration, plural } from '../../base/numbers';
import { locationOf, type Paths, sharePhrase } from '../../phrases/sites';
import { ask } from '../../query/questions';
import { stallsReport, starvedSentences } from '../../report/stalls';
import { AgentLayout } from '../layout';
import { questionTool } from './question-tool';
import { placePhrase, rowsPast, SHOW_SOURCE } from './wording';

const DEFAULT_ROWS = 5;

function conclusionOf({ count, overMs, totalMs, causes }: Stalls, paths: Paths): string {
  if (count === 0) return `No stall of ${duration(overMs)} or more was found.`;
  const found = `The event loop had ${plural(count, 'stall')} of ${duration(overMs)} or more, ${duration(totalMs)} in all.`;
  const cause = causes.at(0);
  if (!cause) return `${found} No call site stands out.`;
  return `${found} ${sharePhrase(cause)} of that was in ${placePhrase(cause.text, locationOf(cause, paths))}.`;
}

export const stalls = questionTool('stalls', {
  description:
    "When a server's event loop was blocked, for how long, and by which calls. Use it for pauses and spikes of latency.",
  answer(reader, { top = DEFAULT_ROWS, ...options }) {
    const layout = new AgentLayout();
    const all = ask(reader, 'stalls', { ...options, top });
    return {
      conclusion: [conclusionOf(all, layout), ...starvedSentences(all)].join(' '),
      body: stallsReport(all, layout),
      headings: layout.headings,
      leftOut: rowsPast(top, all.count, 'stall'),
      next: all.count > 0 ? SHOW_SOURCE : undefined,
    };
  },
});
