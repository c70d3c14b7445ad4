// When webpack's minifier moves a function to its only call, it maps none of the function's code. This file finds the
// original of such a function by its steps: its calls, awaits and property names, whose order minifying keeps.
import type { Construct } from './constructs';
import { familyOf, propertyName } from './original-expression';
import type { OriginalFile } from './original-file';
import type { MapSource, SourceMap } from './source-map';
import type { SyntaxIndex } from './syntax-index';

/**
 * The most text that is searched for one function. A function with few property names could be in any file, and is
 * not worth parsing a whole large bundle for.
 */
const MAX_SEARCHED_LENGTH = 4 * 2 ** 20;

interface Candidate {
  readonly original: OriginalFile;
  readonly definition: Construct;
  readonly steps: readonly Construct[];
}

export interface MatchedFunction extends Candidate {
  /** The generated counterpart of each of `steps`. */
  readonly generatedSteps: readonly Construct[];
}

function shapeOf(text: string, steps: readonly Construct[]): string {
  return steps.map((step) => `${familyOf(step)}.${propertyName(text, step)}`).join();
}

export class UnmappedFunctions {
  private readonly candidates = new Map<MapSource, Map<string, Candidate[]>>();
  private readonly found = new Map<Construct, MatchedFunction | undefined>();

  constructor(
    private readonly map: SourceMap,
    private readonly originalOf: (source: MapSource) => OriginalFile | undefined,
  ) {}

  /** The original of a generated function. Exactly one unmapped original function must have the same steps. */
  find(index: SyntaxIndex, text: string, generated: Construct): MatchedFunction | undefined {
    if (!this.found.has(generated)) this.found.set(generated, this.search(text, index.stepsOf(generated)));
    return this.found.get(generated);
  }

  private search(text: string, generatedSteps: readonly Construct[]): MatchedFunction | undefined {
    const names = [...new Set(generatedSteps.map((step) => propertyName(text, step)))];
    const sources = [...this.map.sources.values()].filter((source) =>
      names.every((name) => source.text?.includes(name)),
    );
    if (sources.reduce((sum, source) => sum + (source.text?.length ?? 0), 0) > MAX_SEARCHED_LENGTH)
      return undefined;
    const shape = shapeOf(text, generatedSteps);
    const matches = sources.flatMap((source) => this.candidatesIn(source).get(shape) ?? []);
    return matches.length === 1 ? { ...matches[0], generatedSteps } : undefined;
  }

  /** The functions of an original that no mapping points into, by `shapeOf` their steps. */
  private candidatesIn(source: MapSource): Map<string, Candidate[]> {
    let byShape = this.candidates.get(source);
    if (byShape) return byShape;
    this.candidates.set(source, (byShape = new Map<string, Candidate[]>()));
    const original = this.originalOf(source);
    if (!original?.index) return byShape;
    for (const definition of original.index.startingIn(0, Infinity)) {
      if (definition.kind !== 'function') continue;
      if (this.map.leadsInto(source, original.locate(definition.headEnd), original.locate(definition.end)))
        continue;
      const steps = original.index.stepsOf(definition);
      const shape = shapeOf(original.text, steps);
      // Two are enough to know that a shape is ambiguous.
      byShape.set(shape, [...(byShape.get(shape) ?? []).slice(0, 1), { original, definition, steps }]);
    }
    return byShape;
  }
}
