/* eslint-disable @typescript-eslint/no-require-imports -- This loads in the profiled process; all else waits for first use. */
import type { CallComparison } from '../analysis/calls/comparison';
import type { Calls, CallsOptions } from '../analysis/calls/summary';
import type { FindingOptions, Findings } from '../analysis/findings/findings';
import type { CallFilter } from '../analysis/select/call-filter';
import type { Pattern } from '../analysis/select/pattern';
import type { CallSite, SiteTable } from '../analysis/shares/call-sites';
import type { SampleChoice } from '../analysis/shares/selection';
import type { StallOptions, Stalls } from '../analysis/stalls/stalls';
import type { LabelOptions, LabelRow } from '../analysis/views/labels';
import type { NeighbourOptions, Neighbours } from '../analysis/views/neighbours';
import type { RandomSampleOptions, RawSample } from '../analysis/views/random-samples';
import type { TreeOptions, TreeRow } from '../analysis/views/trees';
import type { ViewOptions, ViewRow } from '../analysis/views/views';
import { ProfilerError } from '../base/errors';
import type { ChunkedFile } from '../formats/read/chunks';
import {
  type Clock,
  EXCHANGE_FORMATS,
  type ExchangeFormat,
  type Notice,
  type ProfileData,
} from '../profile/model';
import type { TimeRange } from '../profile/stretch';
import { asOwnTime } from '../sampling/own-time';
import type { HtmlOptions } from './html';
import type { Method } from './options';

export type { CallComparison, Calls, CallSite };

/** Which samples to count. */
export type CallSiteOptions = SampleChoice;

export interface SaveOptions {
  /** False leaves source text out of the file. Positions are kept. */
  readonly sources?: boolean;
  /** True adds this profile to the one in the file, as a further capture. */
  readonly append?: boolean;
}

export interface ExportOptions extends CallFilter {
  readonly format: ExchangeFormat;
  /** As for `callSites`. */
  readonly clock?: Clock;
  readonly label?: readonly string[];
  /** True names each regular expression by its pattern. */
  readonly regexpPatterns?: boolean;
}

/** What a sampler recorded. */
export interface Profile {
  /** 'native', or the name of a fallback engine, whose results are approximate. */
  readonly engine: string | null;
  /** The busy samples, by the default clock: the denominator of each site's `fraction`. */
  readonly samples: number;
  /** What to know before trusting the numbers, such as that the file was cut off. */
  readonly notices: Notice[];
  /** Every call site that was sampled, most hits first. */
  callSites(options?: CallSiteOptions): CallSite[];
  /** The few independent sites most worth changing, and remarks on the run as a whole. */
  findings(options?: FindingOptions & CallSiteOptions): Findings;
  /** Self and total shares by site, function, line, file or package. */
  view(options?: ViewOptions & CallSiteOptions): ViewRow[];
  /** The share of each value of each label. */
  labels(options?: LabelOptions & CallSiteOptions): LabelRow[];
  /** The calls into the frames that match. */
  callers(pattern: Pattern, options?: NeighbourOptions & CallSiteOptions): Neighbours;
  /** The calls out of the frames that match. */
  callees(pattern: Pattern, options?: NeighbourOptions & CallSiteOptions): Neighbours;
  /** The call tree with recursion folded, as rows in reading order. */
  tree(options?: TreeOptions & CallSiteOptions): TreeRow[];
  /** Whole stacks, picked at random. */
  randomSamples(options?: RandomSampleOptions & CallSiteOptions): RawSample[];
  /** For each tracked name: the count, quantiles, histogram, outliers and waits. Throws if nothing was tracked. */
  calls(options?: CallsOptions): Calls;
  /** Why the tracked calls that `duration` and `call` choose took as long as they did, beside typical calls. */
  compareCalls(options?: CallSiteOptions): CallComparison;
  /** When the event loop was blocked, and by what. Throws if the profile does not tell the loop's turns. */
  stalls(options?: StallOptions): Stalls;
  /** Writes the profile to a file. If that fails, a file already there is left as it was. */
  save(path: string, options?: SaveOptions): void;
  /** Writes the interactive report: one HTML file that works offline. */
  saveHtml(path: string, options?: HtmlOptions): void;
  /** Writes the profile in another tool's format, without source text. */
  export(path: string, options: ExportOptions): void;
}

const reading = () => require('./reading') as typeof import('./reading');

function invalid(what: string, expected: string): ProfilerError {
  return new ProfilerError('ERR_PROFILER_INVALID_OPTION', `${what} must be ${expected}.`);
}

function isPath(value: unknown): value is string {
  return typeof value === 'string' && value !== '' && !value.includes('\0');
}

function checkKeys(options: unknown, method: string, ...keys: string[]): void {
  if (
    typeof options !== 'object' ||
    options === null ||
    Object.keys(options).some((given) => !keys.includes(given))
  ) {
    throw invalid(`The options of ${method}`, `an object with no key but "${keys.join('" or "')}"`);
  }
}

class LazyProfile implements Profile {
  readonly #files: () => Iterable<ChunkedFile>;
  #data: ProfileData | undefined;
  readonly #tables = new Map<Clock | undefined, SiteTable>();

  constructor(files: () => Iterable<ChunkedFile>, data?: ProfileData) {
    this.#files = files;
    this.#data = data;
  }

  static modelOf(value: unknown): ProfileData | undefined {
    return value instanceof LazyProfile ? value.#model() : undefined;
  }

  get engine(): string | null {
    return asOwnTime(() => reading().engineOf(this.#model().streams));
  }

  get samples(): number {
    return asOwnTime(() => this.#table().selection.tally.samples);
  }

  get notices(): Notice[] {
    return asOwnTime(() => reading().allNotices(this.#table().selection));
  }

  callSites(options: CallSiteOptions = {}): CallSite[] {
    return this.#read('callSites', options, (table) =>
      table.ranking.map((site) => table.describe(site, asOwnTime)),
    );
  }

  findings(options: FindingOptions & CallSiteOptions = {}): Findings {
    return this.#read('findings', options, (table) => reading().findingsOf(table, options, asOwnTime));
  }

  view(options: ViewOptions & CallSiteOptions = {}): ViewRow[] {
    return this.#read('view', options, ({ selection }) => reading().viewOf(selection, options));
  }

  labels(options: LabelOptions & CallSiteOptions = {}): LabelRow[] {
    return this.#read('labels', options, ({ selection }) => reading().labelRowsOf(selection, options));
  }

  callers(pattern: Pattern, options: NeighbourOptions & CallSiteOptions = {}): Neighbours {
    return this.#neighbours('callers', pattern, options);
  }

  callees(pattern: Pattern, options: NeighbourOptions & CallSiteOptions = {}): Neighbours {
    return this.#neighbours('callees', pattern, options);
  }

  tree(options: TreeOptions & CallSiteOptions = {}): TreeRow[] {
    return this.#read('tree', options, ({ selection }) => reading().treeOf(selection, options));
  }

  randomSamples(options: RandomSampleOptions & CallSiteOptions = {}): RawSample[] {
    return this.#read('randomSamples', options, ({ selection }) =>
      reading().randomSamplesOf(selection, options),
    );
  }

  calls(options: CallsOptions = {}): Calls {
    return asOwnTime(() => {
      reading().checkOptions('calls', options);
      return reading().callsOf(this.#model(), options);
    });
  }

  compareCalls(options: CallSiteOptions = {}): CallComparison {
    return asOwnTime(() => {
      reading().checkOptions('compareCalls', options);
      return reading().compareCalls(this.#model(), options);
    });
  }

  stalls(options: StallOptions = {}): Stalls {
    return asOwnTime(() => {
      reading().checkOptions('stalls', options);
      return reading().stallsOf(this.#model(), options);
    });
  }

  save(path: string, options: SaveOptions = {}): void {
    if (!isPath(path)) throw invalid('The path to save to', 'a file name');
    checkKeys(options, 'save', 'sources', 'append');
    const { sources = true, append = false } = options;
    for (const [name, value] of Object.entries({ sources, append })) {
      if (typeof value !== 'boolean') throw invalid(`The option "${name}"`, 'true or false');
    }
    asOwnTime(() => {
      const saving = require('../formats/save') as typeof import('../formats/save');
      (append ? saving.appendFiles : saving.saveFiles)(this.#files(), path, sources);
    });
  }

  saveHtml(path: string, options: HtmlOptions = {}): void {
    if (!isPath(path)) throw invalid('The path to save to', 'a file name');
    asOwnTime(() => (require('./html') as typeof import('./html')).saveHtml(this.#model(), path, options));
  }

  export(path: string, options: ExportOptions): void {
    if (!isPath(path)) throw invalid('The path to export to', 'a file name');
    checkKeys(options, 'export', 'format', 'clock', 'call', 'duration', 'label', 'regexpPatterns');
    const { format, regexpPatterns = false, ...choice } = options;
    if (typeof regexpPatterns !== 'boolean') throw invalid('The option "regexpPatterns"', 'true or false');
    if (!EXCHANGE_FORMATS.includes(format))
      throw invalid('The option "format"', `one of ${EXCHANGE_FORMATS.join(', ')}`);
    asOwnTime(() => {
      reading().checkOptions('callSites', choice);
      (require('./export') as typeof import('./export')).exportFile(
        this.#model(),
        path,
        format,
        choice.clock,
        { ...choice, regexpPatterns },
      );
    });
  }

  #model(): ProfileData {
    return (this.#data ??= reading().profileDataOf([...this.#files()][0]));
  }

  #neighbours(
    side: 'callers' | 'callees',
    pattern: Pattern,
    options: NeighbourOptions & CallSiteOptions,
  ): Neighbours {
    return this.#read(side, options, ({ selection }) => {
      reading().checkPattern(pattern);
      return reading().neighboursOf(selection, side, pattern, options);
    });
  }

  #read<Result>(method: Method, options: SampleChoice, answer: (table: SiteTable) => Result): Result {
    return asOwnTime(() => {
      reading().checkOptions(method, options);
      return answer(this.#table(options));
    });
  }

  /** Only unfiltered tables are kept: there is no end to filters. */
  #table(choice: SampleChoice = {}): SiteTable {
    if (reading().narrows(choice) || choice.hide) return reading().siteTable(this.#model(), choice);
    const table = this.#tables.get(choice.clock) ?? reading().siteTable(this.#model(), choice);
    this.#tables.set(choice.clock, table);
    return table;
  }
}

/** Opens saved profiles, or folders of them, as one. Throws a ProfilerError if one cannot be read. */
export function loadProfile(path: string | readonly string[], range: TimeRange = {}): Profile {
  const paths: unknown[] = [path].flat();
  if (paths.length === 0 || !paths.every(isPath))
    throw invalid('The path to load', 'a file name, or a list of them');
  return asOwnTime(() => {
    reading().checkOptions('loadProfile', range);
    const files = new (reading().KeptFiles)();
    const data = reading().loadProfileData(paths, {
      ...range,
      onFile: (file, from) => files.add(file, from),
    });
    return new LazyProfile(() => files, data);
  });
}

/**
 * Wraps the chunks of a recording without looking at them. One that goes on is given an end, so that it does
 * not read as cut off.
 * @internal
 */
export function profileFromChunks(chunks: Uint8Array, endMicros?: number): Profile {
  return new LazyProfile(() => [
    (require('../formats/read/chunks') as typeof import('../formats/read/chunks')).splitRecording(
      chunks,
      endMicros,
    ),
  ]);
}

/**
 * Undefined for anything but a Profile.
 * @internal
 */
export function modelOf(value: unknown): ProfileData | undefined {
  return LazyProfile.modelOf(value);
}
