// Runs code in this process and asks V8 itself where each caller of `probe` stood.
import { Session } from 'node:inspector';
import { type RunningScriptOptions, runInNewContext } from 'node:vm';
import { resolveScript } from '../../src/sources/index';
import type { FunctionInput, ResolvedSite, ScriptInput } from '../../src/sources/types';

export interface ProbedFrame {
  readonly offset: number;
  readonly fn: FunctionInput;
  /** As `Error.stack` has them. */
  readonly line: number | null;
  readonly column: number | null;
}

export function scriptOf(source: string | undefined, more: Partial<ScriptInput> = {}): ScriptInput {
  const defaults = { name: '/app/dist/main.js', sourceUrl: '', lineOffset: 0, columnOffset: 0 };
  return { ...defaults, isEval: false, cwd: '/app', source, ...more };
}

export function savedMap(map: unknown, location = '/app/dist/main.js.map'): Partial<ScriptInput> {
  return { sourceMap: { status: 0, location, content: typeof map === 'string' ? map : JSON.stringify(map) } };
}

export function lineLengthsOf(source: string): number[] {
  return source.split(/(?<=\r\n|\r(?!\n)|[\n\u2028\u2029])/).map((line) => line.length);
}

function callerOf(callee: (...args: never[]) => unknown): NodeJS.CallSite {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- only put back
  const { prepareStackTrace } = Error;
  Error.prepareStackTrace = (_, frames) => frames;
  const holder = { stack: [] as NodeJS.CallSite[] };
  Error.captureStackTrace(holder, callee);
  const [caller] = holder.stack;
  Error.prepareStackTrace = prepareStackTrace;
  return caller;
}

/**
 * The code gets `probe`, which returns itself, and `any`, on which every property is a getter that probes.
 * Every other property of `probe` is `probe`.
 */
export function probeFrames(source: string, options: RunningScriptOptions = {}): ProbedFrame[] {
  const stops: Omit<ProbedFrame, 'fn'>[] = [];
  const record = function record(): unknown {
    const caller = callerOf(record);
    stops.push({
      offset: caller.getPosition(),
      line: caller.getLineNumber(),
      column: caller.getColumnNumber(),
    });
    return probe;
  };
  const probe: unknown = new Proxy(record, {
    get: (_, key) => (key === Symbol.toPrimitive ? () => 0 : probe),
  });
  const filename = `probed-${Math.random()}`;

  // Coverage lists the extent of every function that ran.
  const session = new Session();
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.startPreciseCoverage', { callCount: true });
  let functions: Required<FunctionInput & { start: number; end: number }>[] = [];
  try {
    runInNewContext(
      source,
      { probe, any: new Proxy({}, { get: record }), exports: {} },
      { ...options, filename },
    );
    session.post('Profiler.takePreciseCoverage', (_, { result }) => {
      const script = result.find(({ url }) => url === filename || url === 'label');
      functions = (script?.functions ?? []).map(({ functionName, ranges: [range] }, index) => {
        // Coverage starts a function at its keyword or name, and a profile at its parameters.
        const head = /^(?:async\s*)?(?:function\b|[\w$#*]+(?:\s+[\w$]+)?\s*(?=\())[^(]*/.exec(
          source.slice(range.startOffset),
        );
        const start = range.startOffset + (index > 0 && head ? head[0].length : 0);
        return { name: functionName, start, end: range.endOffset };
      });
    });
  } finally {
    session.disconnect();
  }
  return stops.map((stop) => {
    const fn = functions.findLast(
      ({ start, end }, index) => index === 0 || (start < stop.offset && stop.offset < end),
    );
    if (!fn) throw new Error('V8 listed no function.');
    return { ...stop, fn };
  });
}

export function probeSites(source: string, more: Partial<ScriptInput> = {}): ResolvedSite[] {
  const script = resolveScript(scriptOf(source, more));
  return probeFrames(source).map(({ offset, fn }) => script.site(offset, fn));
}

export function summarize(site: ResolvedSite): string {
  return `${site.file}:${site.line}:${site.column} ${site.function.name}: ${site.callText()?.text}`;
}
