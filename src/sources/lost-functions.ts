// When webpack's minifier moves a function to its only call, it maps none of the function's code. Such a
// function is found again by its steps: the calls, awaits and property names that minifying leaves in order.
import type { Construct } from './constructs';
import { familyOf, propertyName } from './original-expression';
import type { OriginalFile } from './original-file';
import type { MapSource, SourceMap } from './source-map';
import type { SyntaxIndex } from './syntax-index';

/** A function with few property names could be in any file, and is not worth parsing all of a large bundle. */
const MAX_SEARCHED_LENGTH = 4 * 2 ** 20;

interface Candidate {
  readonly original: OriginalFile;
  readonly definition: Construct;
  readonly steps: readonly Construct[];
}

export interface FoundFunction extends Candidate {
  /** The generated counterpart of each of `steps`. */
  readonly generatedSteps: readonly Construct[];
}

function shapeOf(text: string, steps: readonly Construct[]): string {
  return steps.map((step) => `${familyOf(step)}.${propertyName(text, step)}`).join();
}

export class LostFunctions {
  private readonly candidates = new Map<MapSource, Map<string, Candidate[]>>();
  private readonly found = new Map<Construct, FoundFunction | undefined>();

  constructor(
    private readonly map: SourceMap,
    private readonly originalOf: (source: MapSource) => OriginalFile | undefined,
  ) {}

  /** The original of a generated function, if exactly one that no mapping leads into has the same steps. */
  find(index: SyntaxIndex, text: string, generated: Construct): FoundFunction | undefined {
    if (!this.found.has(generated)) this.found.set(generated, this.search(text, index.stepsOf(generated)));
    return this.found.get(generated);
  }

  private search(text: string, generatedSteps: readonly Construct[]): FoundFunction | undefined {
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

  /** By shape. */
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
