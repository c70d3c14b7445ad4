/* eslint-disable @typescript-eslint/no-require-imports -- This loads in the profiled process; all else waits for first use. */
import type { Pattern } from '../analysis/select/pattern';
import {
  BOOLEAN,
  checkOptions,
  checkValue,
  listOf,
  oneOf,
  PATH,
  type Rules,
  wholeNumberFrom,
} from '../base/options';
import type { ChunkedFile } from '../formats/read/chunks';
import { EXCHANGE_FORMATS, type Notice, type ProfileData } from '../profile/model';
import type { TimeRange } from '../profile/stretch';
import type { AnswerTo, OptionsOf, QuestionName } from '../query/questions';
import type { Reader } from '../query/reader';
import { asOwnTime } from '../sampling/own-time';
import { registerModel } from './models';
import type { CallSiteOptions, ExportOptions, HtmlOptions, Profile, SaveOptions } from './types';

const reading = () => require('./reading') as typeof import('./reading');
const stripping = () => require('../formats/without-sources') as typeof import('../formats/without-sources');
const saving = () => require('../formats/save') as typeof import('../formats/save');
const splitting = () => require('../formats/read/chunks') as typeof import('../formats/read/chunks');

// Bundled as an ES module, this file can require Node's modules only while it loads. The entry point loads the rest
// ahead of use, but cannot reach the copies of these two that the build joins into this file.
if (typeof __filename !== 'string') {
  saving();
  splitting();
}

const SAVE_RULES: Rules<SaveOptions> = { sources: BOOLEAN, append: BOOLEAN };
const FORMAT = oneOf(EXCHANGE_FORMATS);

class LazyProfile implements Profile {
  readonly #files: () => Iterable<ChunkedFile>;
  #data: ProfileData | undefined;
  #reader: Reader | undefined;

  constructor(files: () => Iterable<ChunkedFile>, data?: ProfileData) {
    this.#files = files;
    this.#data = data;
    registerModel(this, () => this.#model());
  }

  get engine(): string | null {
    return asOwnTime(() => reading().engineOf(this.#model().streams));
  }

  get samples(): number {
    return this.#ask('status', {}).overview.samples;
  }

  get notices(): Notice[] {
    return this.#ask('status', {}).notices;
  }

  brief(options: OptionsOf<'findings'> = {}) {
    return this.#read((reader) => {
      checkOptions(options, { top: wholeNumberFrom(1), nodeFrames: BOOLEAN, ...reading().FILTER_RULES });
      return reading().briefReportJson(reader, options);
    });
  }

  callSites(options: OptionsOf<'callSites'> = {}) {
    return this.#ask('callSites', options);
  }

  bottleneck(options: CallSiteOptions = {}) {
    return asOwnTime(() => reading().bottleneckIn(this.#report(options)));
  }

  pool(options: CallSiteOptions = {}) {
    return this.#report(options).pool;
  }

  findings(options: OptionsOf<'findings'> = {}) {
    return this.#ask('findings', options);
  }

  view(options: OptionsOf<'view'> = {}) {
    return this.#ask('view', options);
  }

  labels(options: OptionsOf<'labels'> = {}) {
    return this.#ask('labels', options);
  }

  spans(options: OptionsOf<'spans'> = {}) {
    return this.#ask('spans', options);
  }

  traces(options: OptionsOf<'traces'> = {}) {
    return this.#ask('traces', options);
  }

  types(options: OptionsOf<'types'> = {}) {
    return this.#ask('types', options);
  }

  tests(options: OptionsOf<'tests'> = {}) {
    return this.#ask('tests', options);
  }

  causes(options: OptionsOf<'causes'> = {}) {
    return this.#ask('causes', options);
  }

  callers(pattern: Pattern, options = {}) {
    return this.#neighbours('callers', pattern, options);
  }

  callees(pattern: Pattern, options = {}) {
    return this.#neighbours('callees', pattern, options);
  }

  tree(options: OptionsOf<'tree'> = {}) {
    return this.#ask('tree', options);
  }

  randomSamples(options: OptionsOf<'randomSamples'> = {}) {
    return this.#ask('randomSamples', options).samples;
  }

  calls(options: OptionsOf<'calls'> = {}) {
    return this.#read((reader) => reading().callsJson(reader, options));
  }

  compareCalls(options: OptionsOf<'compareCalls'> = {}) {
    return this.#ask('compareCalls', options);
  }

  memory(options: OptionsOf<'memory'> = {}) {
    return this.#ask('memory', options);
  }

  stalls(options: OptionsOf<'stalls'> = {}) {
    return this.#read((reader) => reading().stallsJson(reader, options));
  }

  save(path: string, options: SaveOptions = {}): void {
    checkValue('The path to save to', path, PATH);
    checkOptions(options, SAVE_RULES);
    const { sources = true, append = false } = options;
    asOwnTime(() => {
      const write = append
        ? (require('../formats/append') as typeof import('../formats/append')).appendFiles
        : saving().saveFiles;
      write(sources ? this.#files() : stripping().filesWithoutSources(this.#files()), path);
    });
  }

  saveHtml(path: string, options: HtmlOptions = {}): void {
    checkValue('The path to save to', path, PATH);
    asOwnTime(() => (require('./html') as typeof import('./html')).saveHtml(this.#model(), path, options));
  }

  export(path: string, options: ExportOptions): void {
    checkValue('The path to export to', path, PATH);
    asOwnTime(() => {
      const { metric, clock, call, duration, label, trace, span } = reading().FILTER_RULES;
      checkOptions(options, {
        format: FORMAT,
        metric,
        clock,
        call,
        duration,
        label,
        trace,
        span,
        regexpPatterns: BOOLEAN,
      });
      checkValue('The option "format"', options.format, FORMAT);
      const { exportFile } = require('./export') as typeof import('./export');
      exportFile(this.#model(), path, options.format, options.clock, options);
    });
  }

  #model(): ProfileData {
    return (this.#data ??= reading().profileDataOf([...this.#files()][0]));
  }

  #read<Answer>(answer: (reader: Reader) => Answer): Answer {
    return asOwnTime(() => answer((this.#reader ??= new (reading().Reader)(this.#model(), asOwnTime))));
  }

  #ask<Name extends QuestionName>(name: Name, options: OptionsOf<Name>): AnswerTo<Name> {
    return this.#read((reader) => reading().ask(reader, name, options));
  }

  #report(filters: CallSiteOptions): AnswerTo<'report'> {
    checkOptions(filters, asOwnTime(reading).FILTER_RULES);
    return this.#ask('report', { ...filters, size: 'brief' });
  }

  #neighbours(side: 'callers' | 'callees', pattern: Pattern, options: object): AnswerTo<typeof side> {
    checkValue('The pattern', pattern, asOwnTime(reading).PATTERN);
    // What is no object stays as it is, to be refused.
    const isObject = typeof options === 'object' && options !== null && !Array.isArray(options);
    return this.#ask(side, isObject ? { ...options, pattern } : (options as never));
  }
}

/** Opens saved profiles, or folders of them, as one. Throws a ProfilerError if one cannot be read. */
export function loadProfile(path: string | readonly string[], range: TimeRange = {}): Profile {
  const paths = [path].flat();
  checkValue('The path to load', paths, { ...listOf(PATH), expected: 'a file name, or a list of them' });
  return asOwnTime(() => {
    checkOptions(range, reading().RANGE_RULES);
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
  return new LazyProfile(() => [splitting().splitRecording(chunks, endMicros)]);
}
