import type { Construct } from './constructs';
import { generatedName } from './file-names';
import { type GeneratedScript, isTopLevel } from './generated-script';
import { type MatchedFunction, UnmappedFunctions } from './unmapped-functions';
import { originalExpression } from './original-expression';
import { OriginalFile, topLevelOf } from './original-file';
import type { Mapping, MapSource, SourceMap } from './source-map';
import { excerpt } from './syntax-index';
import type * as types from './types.js';

function precedes(a: types.LineAndColumn, b: types.LineAndColumn): boolean {
  return a.line < b.line || (a.line === b.line && a.column < b.column);
}

function locationOf({ source, line, column }: Mapping): types.SourceLocation {
  return { file: source.file, line, column };
}

/** A script seen through its source map. */
export class MappedScript implements types.ResolvedScript {
  readonly file: string;
  /**
   * The file name for code that the map does not cover. It gets a suffix if a loader compiled a file under the
   * original's own path.
   */
  private readonly generatedFile: string;
  private readonly originals = new Map<MapSource, OriginalFile>();
  private readonly unmappedFunctions: UnmappedFunctions;
  private readonly faults = new Set<string>();

  constructor(
    private readonly generated: GeneratedScript,
    private readonly map: SourceMap,
  ) {
    this.file = generated.file;
    this.unmappedFunctions = new UnmappedFunctions(map, (source) => this.original(source));
    this.generatedFile = map.sources.has(this.file) ? generatedName(this.file) : this.file;
  }

  site(position: types.ScriptPosition, fn: types.FunctionInput): types.ResolvedSite {
    const at = this.generated.unwrapped(position);
    const start = this.generated.unwrapped(fn.start);
    let site;
    if (at && at.line > 0 && at.column === 0) site = this.lineSite(at.line, fn);
    else if (at && at.line === start?.line && at.column === start.column && !isTopLevel(fn, start))
      site = this.entrySite(fn);
    else if (at) site = this.returnOrAwaitSite(position, fn) ?? this.exactSite(position, at, fn);
    return (
      site ?? { ...this.generated.site(position, fn), file: this.generatedFile, function: this.function(fn) }
    );
  }

  function(fn: types.FunctionInput): types.ResolvedFunction {
    return this.originalFunction(fn) ?? { ...this.generated.function(fn), file: this.generatedFile };
  }

  textOf(file: string): string | undefined {
    if (file === this.generatedFile) return this.generated.input.source;
    return this.original(this.map.sources.get(file))?.text;
  }

  notices(): readonly string[] {
    return [...this.faults].map((fault) => `The source map of ${this.file} ${fault}`);
  }

  /**
   * Two kinds of site are found through another token than the one that V8 places them at. A return is placed just
   * past its end, where a map has nothing to say, so its start is used. An `await` that a bundler moved may be mapped
   * to the variable that it replaced, so its operand is used.
   */
  private returnOrAwaitSite(
    position: types.ScriptPosition,
    fn: types.FunctionInput,
  ): types.ResolvedSite | undefined {
    const offset = this.generated.offsetOf(position);
    const index = offset === undefined ? undefined : this.generated.indexAt(offset, fn);
    if (offset === undefined || !index) return undefined;
    const [returned, expression] = [index.returnEndingAt(offset), index.expressionAt(offset)];
    const target = this.followToken(
      returned?.start ?? (expression?.kind === 'await' ? expression.headEnd : undefined),
    );
    if (!target) return undefined;
    const { original } = target;
    const match = original.index
      ?.around(target.offset)
      .find(({ kind, returns, start, headEnd }) =>
        returned ? returns && start === target.offset : kind === 'await' && headEnd === target.offset,
      );
    const holder = match && original.functionAround(match.start, match.end);
    if (!match || !holder) return undefined;
    const callText = () => excerpt(original.text, match.start, match.end);
    return { ...original.locate(returned ? match.end : match.anchor), function: holder, callText };
  }

  /** Where the token at a generated offset leads, if it has a mapping of its own. */
  private followToken(offset: number | undefined) {
    const at = offset === undefined ? undefined : this.generated.unwrapped(offset);
    const mapping = at && this.map.at(at);
    return mapping && mapping.generated.column === at.column ? this.follow(mapping) : undefined;
  }

  /** The original site of a position that has both a line and a column. */
  private exactSite(position: types.ScriptPosition, at: types.LineAndColumn, fn: types.FunctionInput) {
    const unmapped = this.unmappedFunction(fn);
    if (unmapped) return this.siteInUnmappedFunction(position, fn, unmapped);
    const mappings = this.map.allAt(at);
    const expressionBy = (each: Mapping) => {
      const found = this.follow(each);
      const distance = at.column - each.generated.column;
      return found && this.originalExpressionAt(position, distance, fn, found.original, found.offset);
    };
    const mapping = (mappings.length > 1 ? mappings.find(expressionBy) : undefined) ?? mappings.at(0);
    const start = this.generated.unwrapped(fn.start);
    // A mapping from before the function's start belongs to other code. This happens when a bundler's unmapped helper
    // follows mapped code.
    if (!mapping || (start && precedes(mapping.generated, start) && this.map.hasColumns(at)))
      return undefined;
    const target = this.follow(mapping);
    if (!target) return { ...locationOf(mapping), function: this.function(fn), callText: () => undefined };
    const { original } = target;
    const distance = at.column - mapping.generated.column;
    const expression = expressionBy(mapping);
    if (!expression && this.isMappedByInnerFunction(position, distance, fn)) return undefined;
    const offset = expression?.anchor ?? target.offset;
    return {
      ...(expression ? original.locate(offset) : locationOf(mapping)),
      // The function is found from the site and not from the frame, since builds inline functions and add their own.
      function: original.functionAround(expression?.start ?? offset, expression?.end) ?? this.function(fn),
      callText: () => original.textAt(offset),
    };
  }

  /**
   * The original of the expression at a generated position. `distance` is how many columns before the position its
   * mapping lies.
   */
  private originalExpressionAt(
    position: types.ScriptPosition,
    distance: number,
    fn: types.FunctionInput,
    original: OriginalFile,
    mappedOffset: number,
  ): Construct | undefined {
    const offset = this.generated.offsetOf(position);
    if (offset === undefined || !original.index) return undefined;
    const index = this.generated.indexAt(offset, fn);
    const expression = index?.expressionAt(offset);
    if (!index || !expression) return undefined;
    return originalExpression(
      expression,
      { index, text: this.generated.input.source ?? '', offset: offset - distance },
      { index: original.index, text: original.text, offset: mappedOffset },
    );
  }

  /**
   * Whether the nearest mapping is inside a function that ends before the position. In a bundle's `(() => { ...
   * })()`, the final call would otherwise take the mapping of the last statement inside.
   */
  private isMappedByInnerFunction(
    position: types.ScriptPosition,
    distance: number,
    fn: types.FunctionInput,
  ): boolean {
    const offset = this.generated.offsetOf(position);
    if (offset === undefined) return false;
    const aroundMapping = this.generated.indexAt(offset, fn)?.around(offset - distance) ?? [];
    return aroundMapping.some(
      ({ kind, headEnd, end }) => kind === 'function' && headEnd < offset - distance && end <= offset,
    );
  }

  /** The original of a function that lies in mapped code but has no mapping of its own. */
  private unmappedFunction(fn: types.FunctionInput): MatchedFunction | undefined {
    const [start, end] = [this.generated.unwrapped(fn.start), this.generated.unwrapped(fn.end)];
    if (!start || !end || isTopLevel(fn, start) || start.line !== end.line) return undefined;
    const last = this.map.at({ line: end.line, column: end.column - 1 });
    if (!last || precedes(start, last.generated) || !this.map.hasColumns(start)) return undefined;
    const offset = this.generated.offsetOf(fn.start) ?? 0;
    const index = this.generated.indexAt(offset, fn);
    const own = index?.around(offset).find(({ kind }) => kind === 'function');
    // A function with no calls, awaits or property reads cannot be matched, and may well be a bundler's getter for an
    // export.
    if (!index || !own || index.stepsOf(own).length === 0) return undefined;
    const found = this.unmappedFunctions.find(index, this.generated.input.source ?? '', own);
    this.faults.add(
      found
        ? 'leaves out functions that a minifier moved. Some were matched to their originals by their calls and property names.'
        : 'leaves out some sampled functions, which are shown at their generated positions or where they are used.',
    );
    return found;
  }

  private siteInUnmappedFunction(
    position: types.ScriptPosition,
    fn: types.FunctionInput,
    { original, definition, steps, generatedSteps }: MatchedFunction,
  ): types.ResolvedSite | undefined {
    const offset = this.generated.offsetOf(position) ?? 0;
    const expression = this.generated.indexAt(offset, fn)?.expressionAt(offset);
    const step = expression && steps[generatedSteps.indexOf(expression)];
    if (!step) return undefined;
    const callText = () => original.textAt(step.anchor);
    return { ...original.locate(step.anchor), function: original.describe(definition), callText };
  }

  /** The site of a frame that has only just entered its function, or is in a class's default constructor. */
  private entrySite(fn: types.FunctionInput): types.ResolvedSite | undefined {
    const described = this.originalFunction(fn);
    if (!described) return undefined;
    const { file, line, column } = described;
    const original = this.original(this.map.sources.get(file));
    const offset = original?.lines.offsetAt(described);
    const callText = () => (offset === undefined ? undefined : original?.textAt(offset));
    return { file, line, column, function: described, callText };
  }

  /**
   * The site for a line with no column, as the fallback engines give. It is unknown if the generated line holds
   * several original lines.
   */
  private lineSite(line: number, fn: types.FunctionInput): types.ResolvedSite | undefined {
    const lineStart = { line, column: 1 };
    let first = this.map.at(lineStart);
    const described = this.function(fn);
    for (const mapping of this.map.after(lineStart)) {
      if (mapping.generated.line > line) break;
      first ??= mapping;
      if (mapping.source !== first.source || mapping.line !== first.line) {
        return { file: described.file, line: 0, column: 0, function: described, callText: () => undefined };
      }
    }
    if (!first) return undefined;
    const original = this.original(first.source);
    const callText = () => original && excerpt(original.text, ...original.lines.extentOf(first.line));
    return { ...locationOf(first), column: 0, function: described, callText };
  }

  private originalFunction(fn: types.FunctionInput): types.ResolvedFunction | undefined {
    const start = this.generated.unwrapped(fn.start);
    if (!start) return undefined;
    if (isTopLevel(fn, start)) {
      const [only] = this.map.sources.keys();
      return this.map.sources.size === 1 ? topLevelOf(only) : undefined;
    }
    const unmapped = this.unmappedFunction(fn);
    if (unmapped) return unmapped.original.describe(unmapped.definition);
    const head = this.map.at(start);
    const headTarget = head && this.follow(head);
    const definition = headTarget?.original.definitionAt(headTarget.offset);
    if (headTarget && definition) return headTarget.original.describe(definition, fn);

    const [next] = this.map.after(start);
    const end = this.generated.unwrapped(fn.end);
    const inside = next && (end ? precedes(next.generated, end) : head) ? next : undefined;
    if (!inside && (!head || this.map.hasColumns(start))) return undefined;
    // A function that the compiler added, such as the generator in an `async` one, is part of its original.
    const target = inside && this.follow(inside);
    const holder = target?.original.functionAround(target.offset);
    if (holder) return { ...holder, isEnclosing: true };
    const nearest = head ?? inside;
    return nearest && { name: this.nameInMap(fn, start), ...locationOf(nearest) };
  }

  /** Without the original text, a minified name is known only where the map names the token that holds it. */
  private nameInMap(fn: types.FunctionInput, start: types.LineAndColumn): string {
    for (const between of ['', '=']) {
      const column = start.column - between.length - fn.name.length;
      const mapping = fn.name === '' ? undefined : this.map.at({ line: start.line, column });
      if (mapping?.name && mapping.generated.column === column) return mapping.name;
    }
    return fn.name;
  }

  private follow(mapping: Mapping): { original: OriginalFile; offset: number } | undefined {
    const original = this.original(mapping.source);
    const offset = original?.lines.offsetAt(mapping);
    if (original && offset !== undefined) return { original, offset: original.tokenAt(offset) };
    if (original) {
      this.faults.add(`points outside ${original.file}, which may have changed since the build.`);
    }
    return undefined;
  }

  private original(source: MapSource | undefined): OriginalFile | undefined {
    if (source?.text === undefined) return undefined;
    if (!this.originals.has(source)) this.originals.set(source, new OriginalFile(source.file, source.text));
    return this.originals.get(source);
  }
}
