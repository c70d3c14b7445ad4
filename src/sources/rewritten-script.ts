// Scripts whose text is not that of their file, with no source map to explain it.
import type { Construct } from './constructs';
import { type Counterparts, counterpartsOf } from './counterparts';
import { generatedName } from './file-names';
import { type GeneratedScript, isTopLevel } from './generated-script';
import type { WrappedLines } from './moved-lines';
import { OriginalFile, topLevelOf } from './original-file';
import { excerpt } from './syntax-index';
import type * as types from './types.js';

/** A site in the text that ran, under a name that nobody will take for the file. */
function generatedSite(
  generated: GeneratedScript,
  position: types.ScriptPosition,
  fn: types.FunctionInput,
  holder: types.ResolvedFunction,
): types.ResolvedSite {
  const file = generatedName(generated.file);
  return { ...generated.site(position, fn), file, function: holder, mismatch: 'rewritten' };
}

/** A script that a loader made from its file. Its sites are matched to the file by their calls and names. */
export class RewrittenScript implements types.ResolvedScript {
  readonly file: string;
  private readonly original?: OriginalFile;
  private readonly counterparts?: Counterparts;

  constructor(private readonly generated: GeneratedScript) {
    const { source, originals } = generated.input;
    const text = originals?.get('');
    this.file = generated.file;
    if (source === undefined || text === undefined) return;
    this.original = new OriginalFile(this.file, text);
    this.counterparts = counterpartsOf(source, this.original);
  }

  site(position: types.ScriptPosition, fn: types.FunctionInput): types.ResolvedSite {
    const isLine = typeof position === 'object' && position.column === 0;
    const site = isLine ? this.lineSite(position.line, fn) : this.matchedSite(position);
    return site ?? generatedSite(this.generated, position, fn, this.function(fn));
  }

  function(fn: types.FunctionInput): types.ResolvedFunction {
    const start = this.generated.unwrapped(fn.start);
    if (this.counterparts && start && isTopLevel(fn, start)) return topLevelOf(this.file);
    const offset = this.generated.offsetOf(fn.start);
    const own = offset === undefined ? undefined : this.counterparts?.index.definitionAt(offset);
    const definition = this.counterpartOf(own);
    const described = definition && this.original?.describe(definition, fn);
    return described ?? { ...this.generated.function(fn), file: generatedName(this.file) };
  }

  textOf(file: string): string | undefined {
    if (file === generatedName(this.file)) return this.generated.input.source;
    return file === this.file ? this.original?.text : undefined;
  }

  notices(): readonly string[] {
    return [];
  }

  private counterpartOf(construct: Construct | undefined): Construct | undefined {
    return construct && this.counterparts?.pairs.get(construct);
  }

  private matchedSite(position: types.ScriptPosition): types.ResolvedSite | undefined {
    const { original } = this;
    const offset = this.generated.offsetOf(position);
    const own = offset === undefined ? undefined : this.counterparts?.index.constructAt(offset);
    const match = this.counterpartOf(own);
    const holder = match && original?.functionAround(match.start, match.end);
    if (!original || !match || !holder) return undefined;
    const at = own?.returns && own.end === offset ? match.end : match.anchor;
    const callText = () => original.textAt(at);
    return { ...original.locate(at), function: holder, callText, mismatch: 'rewritten' };
  }

  /** The site for a line with no column, as the fallback engines give: the line of its first construct with a match. */
  private lineSite(line: number, fn: types.FunctionInput): types.ResolvedSite | undefined {
    const { original, counterparts, generated } = this;
    if (!original || !counterparts) return undefined;
    const [start, end] = generated.lines.extentOf(line - generated.lineOffset);
    const anchoredHere = [...counterparts.index.around(start), ...counterparts.index.startingIn(start, end)]
      .concat(counterparts.index.around(end - 2))
      .filter(({ anchor }) => anchor >= start && anchor < end);
    const match = anchoredHere.map((each) => this.counterpartOf(each)).find((each) => each !== undefined);
    if (!match) return undefined;
    const at = original.locate(match.anchor);
    const callText = () => excerpt(original.text, ...original.lines.extentOf(at.line));
    return { ...at, column: 0, function: this.function(fn), callText, mismatch: 'rewritten' };
  }
}

/** A script that is its file, inside a wrapper. The wrapper's own code is no mismatch, as it moves nothing. */
export function wrappedScript(
  script: types.ResolvedScript,
  generated: GeneratedScript,
  { moved, last }: WrappedLines,
): types.ResolvedScript {
  return {
    file: script.file,
    site(position, fn) {
      const line = generated.lineOf(position);
      if (line !== moved && line <= last) return script.site(position, fn);
      const site = generatedSite(generated, position, fn, script.function(fn));
      return line === moved ? site : { ...site, mismatch: undefined };
    },
    function: (fn) => script.function(fn),
    textOf: (file) => (file === generatedName(script.file) ? generated.input.source : script.textOf(file)),
    notices: () => script.notices(),
  };
}

/** A script whose file has changed since it was loaded. The text that ran is then the better guide to it. */
export function editedScript(generated: GeneratedScript): types.ResolvedScript {
  return {
    file: generated.file,
    site: (position, fn) => ({ ...generated.site(position, fn), mismatch: 'edited' }),
    function: (fn) => generated.function(fn),
    textOf: (file) => generated.textOf(file),
    notices: () => [],
  };
}
