// The tools. An agent reads the schema of every one before it starts, so a question that `report` can answer with `by`
// or `tree` gets no tool of its own.
import type { Tool } from '../arguments';
import { calls } from './calls';
import { diff } from './diff';
import { leaks } from './leaks';
import { neighbours } from './neighbours';
import { report } from './report';
import { source } from './source';
import { stalls } from './stalls';

const [callers, callees] = [neighbours('callers'), neighbours('callees')];

export const TOOLS: ReadonlyMap<string, Tool> = new Map(
  Object.entries({ report, source, callers, callees, calls, stalls, leaks, diff }),
);
