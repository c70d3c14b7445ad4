import type { Neighbours } from '../../analysis/views/neighbours';
import { percent } from '../../base/numbers';
import { hasBytes, locationOf, nameOf, type Paths, sharePhrase } from '../../phrases/sites';
import { filtersIn } from '../../query/filters';
import { ask } from '../../query/questions';
import { joinBlocks } from '../../report/layout';
import { viewBlocks } from '../../report/view-blocks';
import type { Tool } from '../arguments';
import { AgentLayout } from '../layout';
import { questionTool } from './question-tool';
import { placePhrase, rowsPast, SHOW_SOURCE, statusLines } from './wording';

const DEFAULT_ROWS = 20;

const DESCRIPTIONS = {
  callers:
    'Who calls a function, file or site, and the share of its samples that comes from each caller. ' +
    'Use it when the costly code is a helper or a library, and the line to change is above it.',
  callees:
    'What a function, file or site calls, and the share of its samples in each. Use it to look inside a costly call.',
};

type Side = keyof typeof DESCRIPTIONS;

function conclusionOf(side: Side, { total, rows }: Neighbours, paths: Paths): string {
  if (total.hits === 0) return 'No sample matches the pattern.';
  const whole = `The pattern matches ${sharePhrase(total)} of the ${hasBytes(total) ? 'bytes' : 'samples'}`;
  const row = rows.at(0);
  if (!row) return `${whole}, and has no ${side} in them.`;
  const place = placePhrase(nameOf(row), locationOf(row, paths));
  return `The largest of the ${side} is ${place}. ${whole}, and ${percent(row.total.hits / total.hits)} of those go through it.`;
}

export function neighbours(side: Side): Tool {
  return questionTool(side, {
    description: DESCRIPTIONS[side],
    required: ['pattern'],
    answer(reader, { top = DEFAULT_ROWS, ...options }) {
      const layout = new AgentLayout();
      const all = ask(reader, side, options);
      const view = { pattern: String(options.pattern), neighbours: { ...all, rows: all.rows.slice(0, top) } };
      const body = joinBlocks([
        statusLines(ask(reader, 'status', filtersIn(options)), layout),
        ...viewBlocks({ [side]: view }, {}, layout),
      ]);
      return {
        conclusion: conclusionOf(side, all, layout),
        body,
        leftOut: rowsPast(top, all.rows.length, side.slice(0, -1)),
        next: all.rows.length > 0 ? SHOW_SOURCE : undefined,
      };
    },
  });
}
