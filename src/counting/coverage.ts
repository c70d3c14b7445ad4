// Reads call counts from V8's precise coverage. A thread has only one set of counters, and reading resets them. So all
// of a thread's counting goes through one `Coverage`.
import type { Debugger, Profiler } from 'node:inspector';
import { runInThisContext } from 'node:vm';
import { OWN_SCHEME, ownName } from '../profile/own-files';
import { ask, connectInspector } from '../sampling/fallback/inspector';
import { homeFolder } from '../base/location';

export interface CountedFunction {
  readonly name: string;
  /** The offset of the function's first keyword, or of its name. */
  readonly start: number;
  readonly end: number;
  /** NaN if unknown. */
  calls: number;
}

/** What one counter has seen since it began. */
export class Counts {
  /** By script id, then by extent and name. */
  readonly scripts = new Map<string, Map<string, CountedFunction>>();
  /** Set if another tool has used V8's counters, which makes these counts wrong. */
  isSpoiled = false;

  add({ scriptId, functions }: Profiler.ScriptCoverage): void {
    for (const { functionName: name, ranges, isBlockCoverage } of functions) {
      const [{ startOffset: start, endOffset: end, count }] = ranges;
      // V8 makes up functions that initialise a class's fields. They have no position of their own in the source.
      if (count === 0 || /^<\w+_initializer>$/.test(name)) continue;
      const known = this.scripts.get(scriptId) ?? new Map<string, CountedFunction>();
      const key = `${start} ${end} ${name}`;
      const fn = known.get(key) ?? { name, start, end, calls: 0 };
      // A function compiled before counting began has no block counter, and V8 misses its calls once it is optimized.
      fn.calls += isBlockCoverage ? count : NaN;
      this.scripts.set(scriptId, known.set(key, fn));
    }
  }
}

const CANARY_URL = `${OWN_SCHEME}canary`;

function isWorthCounting(url: string): boolean {
  return url !== '' && !url.startsWith('node:') && !ownName(url, homeFolder()).startsWith(OWN_SCHEME);
}

let canaries = 0;

export class Coverage {
  static #current: Coverage | undefined;

  readonly #session = connectInspector();
  readonly #counters = new Set<Counts>();
  readonly #scripts = new Map<string, Debugger.ScriptParsedEventDataType>();
  /** We call this twice between readings. Any other count means that another tool has read or changed the coverage. */
  readonly #canary: () => void;
  readonly #canaryName = `canary${++canaries}`;

  /** Counts into `counts` from now on. */
  static join(counts: Counts): Coverage {
    const coverage = (Coverage.#current ??= new Coverage());
    coverage.read();
    coverage.#counters.add(counts);
    return coverage;
  }

  private constructor() {
    const session = this.#session;
    try {
      session.on('Debugger.scriptParsed', ({ params }) => {
        if (isWorthCounting(params.url)) this.#scripts.set(params.scriptId, params);
      });
      // The debugger gives the scripts' text. It stays on throughout, since V8 drops all counters when it goes off.
      ask(session, 'Debugger.enable');
      ask(session, 'Debugger.setSkipAllPauses', { skip: true });
      ask(session, 'Profiler.enable');
      ask(session, 'Profiler.startPreciseCoverage', { callCount: true, detailed: true });
      this.#canary = runInThisContext(`(function ${this.#canaryName}() {})`, CANARY_URL) as () => void;
    } catch (error) {
      session.disconnect();
      throw error;
    }
  }

  /** Brings every counter up to date. */
  read(): void {
    const { result } = ask<Profiler.TakePreciseCoverageReturnType>(
      this.#session,
      'Profiler.takePreciseCoverage',
    );
    const canary = result
      .flatMap(({ url, functions }) => (url === CANARY_URL ? functions : []))
      .find(({ functionName }) => functionName === this.#canaryName);
    for (const counts of this.#counters) {
      counts.isSpoiled ||= !canary?.isBlockCoverage || canary.ranges[0].count !== 2;
      for (const script of result) if (this.#scripts.has(script.scriptId)) counts.add(script);
    }
    this.#canary();
    this.#canary();
  }

  script(scriptId: string): Debugger.ScriptParsedEventDataType & { readonly text: string } {
    const source = ask<Debugger.GetScriptSourceReturnType>(this.#session, 'Debugger.getScriptSource', {
      scriptId,
    });
    return { ...this.#scripts.get(scriptId)!, text: source.scriptSource };
  }

  leave(counts: Counts): void {
    this.#counters.delete(counts);
    if (this.#counters.size > 0) return;
    Coverage.#current = undefined;
    this.#session.disconnect();
  }
}
