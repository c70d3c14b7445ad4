// The profiles in a page, as plain data. Call texts are found beforehand, so the page needs no parser.
import type { DiffOptions } from '../analysis/diff/diff';
import { mapSides, type RunInput, type Sides } from '../analysis/diff/runs';
import { NONE, REPETITIONS, type ProfileData, type SiteInfo, type Stream } from '../profile/model';
import { type FlatAllocations, flatAllocations, restoredAllocations } from './flat-allocations';
import { type Partners, withMadeUpCalls } from './partners';

export interface Contents {
  readonly data: ProfileData;
  /** The runs after the change are those of `data`. */
  readonly comparison?: { readonly runs: Sides<readonly RunInput[]>; readonly units?: DiffOptions['units'] };
}

interface FlatSites {
  /** `file` and `source` are rows of the strings. */
  readonly file: Int32Array;
  readonly source: Int32Array;
  readonly line: Float64Array;
  /** 0 where unknown. */
  readonly column: Float64Array;
  readonly function: Int32Array;
  readonly start: Int32Array;
  readonly end: Int32Array;
  readonly text: readonly (string | null)[];
  /** An index of `REPETITIONS`, or NONE. */
  readonly repetition: Int32Array;
  /** By row, for the sites that have one. */
  readonly inference: Record<number, SiteInfo['inference']>;
}

interface FlatModel extends Omit<ProfileData, 'sites' | 'streams'> {
  readonly sites: FlatSites;
  readonly streams: readonly (Omit<Stream, 'allocations'> & { readonly allocations?: FlatAllocations })[];
}

export interface FlatContents {
  readonly strings: readonly string[];
  /** The first is the profile that the page is about. */
  readonly models: readonly FlatModel[];
  readonly comparison?: {
    readonly runs: Sides<readonly { readonly model: number; readonly streams: readonly string[] }[]>;
    readonly partners: Partners;
    readonly units?: DiffOptions['units'];
  };
}

/** Numbers distinct items in the order that they are first seen. */
class Numbering<Item> {
  readonly #numbers = new Map<Item, number>();

  of(item: Item | null): number {
    if (item === null) return NONE;
    if (!this.#numbers.has(item)) this.#numbers.set(item, this.#numbers.size);
    return this.#numbers.get(item)!;
  }

  get items(): Item[] {
    return [...this.#numbers.keys()];
  }
}

function flatSites(sites: readonly SiteInfo[], strings: Numbering<string>): FlatSites {
  const extents = sites.map((site) => site.extent());
  // Two profiles hold equal texts as separate strings, which are slow to compare. So each file's last text is cached.
  const last = new Map<string, { text: string | null; row: number }>();
  const sourceOf = ({ file, fileText }: SiteInfo) => {
    const text = fileText();
    if (last.get(file)?.text !== text) last.set(file, { text, row: strings.of(text) });
    return last.get(file)!.row;
  };
  return {
    file: Int32Array.from(sites, (site) => strings.of(site.file)),
    source: Int32Array.from(sites, sourceOf),
    line: Float64Array.from(sites, (site) => site.line),
    column: Float64Array.from(sites, (site) => site.column ?? 0),
    function: Int32Array.from(sites, (site) => site.function),
    start: Int32Array.from(extents, (extent) => extent?.start ?? NONE),
    end: Int32Array.from(extents, (extent) => extent?.end ?? NONE),
    text: sites.map((site) => site.text()),
    repetition: Int32Array.from(sites, (site) =>
      (REPETITIONS as readonly unknown[]).indexOf(site.repetition()),
    ),
    inference: Object.fromEntries(
      sites.flatMap(({ inference }, row) => (inference ? [[row, inference]] : [])),
    ),
  };
}

/** Each distinct profile once, starting with the one that the page is about. */
export function modelsOf({ data, comparison }: Contents): ProfileData[] {
  const runs = comparison ? [...comparison.runs.before, ...comparison.runs.after] : [];
  return [...new Set([data, ...runs.map((run) => run.data)])];
}

/** Contents with a comparison need its `partners`. */
export function flatten(contents: Contents, partners: Partners | undefined): FlatContents {
  const [strings, models] = [new Numbering<string>(), modelsOf(contents)];
  const flat = models.map((model): FlatModel => ({
    ...model,
    sites: flatSites(model.sites, strings),
    streams: model.streams.map(({ allocations, ...rest }) =>
      allocations ? { ...rest, allocations: flatAllocations(allocations) } : rest,
    ),
  }));
  const flatRun = (run: RunInput) => ({
    model: models.indexOf(run.data),
    streams: run.streams.map(({ id }) => id),
  });
  const comparison = contents.comparison &&
    partners && {
      runs: mapSides(contents.comparison.runs, (side) => side.map(flatRun)),
      partners,
      units: contents.comparison.units,
    };
  return { strings: strings.items, models: flat, comparison };
}

export function restore({ strings, models, comparison }: FlatContents): Contents {
  const restored = models.map(({ sites, streams, ...rest }): ProfileData => {
    const siteAt = (text: string | null, row: number): SiteInfo => ({
      file: strings[sites.file[row]],
      line: sites.line[row],
      column: sites.column[row] || null,
      function: sites.function[row],
      text: () => text,
      fileText: () => strings[sites.source[row]] ?? null,
      extent: () => (sites.start[row] === NONE ? null : { start: sites.start[row], end: sites.end[row] }),
      repetition: () => REPETITIONS[sites.repetition[row]] ?? null,
      inference: sites.inference[row],
    });
    return {
      ...rest,
      sites: sites.text.map(siteAt),
      streams: streams.map(({ allocations, ...others }) =>
        allocations ? { ...others, allocations: restoredAllocations(allocations) } : others,
      ),
    };
  });
  if (!comparison) return { data: restored[0] };
  const runs = mapSides(comparison.runs, (flatRuns, side) => {
    const paired = restored.map((model, row) => withMadeUpCalls(model, comparison.partners[side][row], side));
    return flatRuns.map(({ model, streams }) => ({
      data: paired[model],
      streams: paired[model].streams.filter(({ id }) => streams.includes(id)),
    }));
  });
  return { data: restored[0], comparison: { runs, units: comparison.units } };
}
