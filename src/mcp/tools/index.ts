// The tools. Every question in the query layer's table is one, unless another tool gives its answer.
import { QUESTION_NAMES, type QuestionName } from '../../query/questions';
import type { Tool } from '../arguments';
import { calls } from './calls';
import { diff } from './diff';
import { leaks } from './leaks';
import { neighbours } from './neighbours';
import { plainTool } from './plain';
import { report } from './report';
import { source } from './source';
import { stalls } from './stalls';

const LAID_OUT = new Map(
  Object.entries({
    report,
    source,
    callers: neighbours('callers'),
    callees: neighbours('callees'),
    calls,
    stalls,
    leaks,
    diff,
  }),
);

/** An agent reads the schema of every tool before it starts, so what another tool can say gets none. */
const SERVED_BY_OTHERS: readonly QuestionName[] = [
  'status',
  'findings',
  'callSites',
  'view',
  'tree',
  'randomSamples',
  'callTotals',
  'compareCalls',
  'memory',
];

/** The question `causes` is the view `cause` of a report. */
const isViewOfReport = (name: string) => report.rules.by.accepts(name.replace(/s$/, ''));

const others = QUESTION_NAMES.filter(
  (name) => !LAID_OUT.has(name) && !SERVED_BY_OTHERS.includes(name) && !isViewOfReport(name),
);

export const TOOLS: ReadonlyMap<string, Tool> = new Map([
  ...LAID_OUT,
  ...others.map((name) => [name, plainTool(name)] as const),
]);
