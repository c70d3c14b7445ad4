import type { Debugger, Session } from 'node:inspector';
import { ask, connectInspector } from './inspector';

export interface CompiledScript {
  readonly v8Id: string;
  /** The text as V8 compiled it. Under a loader such as tsx, that differs from the file. The first call copies it. */
  readonly text: () => string;
  /** The length of the text. */
  readonly length: number;
  readonly hash: string;
  readonly lineOffset: number;
  readonly columnOffset: number;
  readonly sourceUrl: string;
  readonly mapUrl: string;
}

export function compiledScript(
  parsed: Debugger.ScriptParsedEventDataType,
  text: () => string,
): CompiledScript {
  let copy: string | undefined;
  return {
    v8Id: parsed.scriptId,
    text: () => (copy ??= text()),
    length: parsed.length ?? 0,
    hash: parsed.hash || parsed.scriptId,
    lineOffset: parsed.startLine,
    columnOffset: parsed.startColumn,
    sourceUrl: parsed.hasSourceURL ? parsed.url : '',
    mapUrl: parsed.sourceMapURL ?? '',
  };
}

function sourceOf(session: Session, scriptId: string): string {
  try {
    return ask<Debugger.GetScriptSourceReturnType>(session, 'Debugger.getScriptSource', { scriptId })
      .scriptSource;
  } catch {
    return '';
  }
}

/**
 * When the last debugger is turned off, V8 throws away its coverage of blocks, and every branch then looks covered. So
 * while Node measures coverage, one session stays on. This is read at load, as the program may delete the variable.
 */
let needsLastingDebugger =
  Boolean(process.env.NODE_V8_COVERAGE) || process.execArgv.includes('--experimental-test-coverage');

function finish(session: Session): void {
  if (needsLastingDebugger) session.removeAllListeners();
  else session.disconnect();
  needsLastingDebugger = false;
}

/**
 * Calls `visit` for each script in `ids` that the inspector still has. Scripts come one at a time, so that their text
 * is not all in memory at once. The debugger never pauses.
 */
export function visitScripts(
  ids: ReadonlySet<string>,
  visit: (id: string, script: CompiledScript) => void,
): void {
  if (ids.size === 0) return;
  let session: Session | undefined;
  try {
    const open = (session = connectInspector());
    const parsed: Debugger.ScriptParsedEventDataType[] = [];
    open.on('Debugger.scriptParsed', ({ params }) => ids.has(params.scriptId) && parsed.push(params));
    ask(open, 'Debugger.enable');
    ask(open, 'Debugger.setSkipAllPauses', { skip: true });
    for (const script of parsed) {
      visit(
        script.scriptId,
        compiledScript(script, () => sourceOf(open, script.scriptId)),
      );
    }
  } catch {
    // Samples are still worth having without their text.
  } finally {
    if (session) finish(session);
  }
}
