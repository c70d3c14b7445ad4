import { PairTable } from '../../base/pair-table';
import {
  type FunctionInfo,
  type Inference,
  NONE,
  type ProfileData,
  type Repetition,
  type SiteInfo,
} from '../../profile/model';
import { moduleFunction } from '../../profile/module-frames';
import { ownName } from '../../profile/own-files';
import {
  AWAITING_FLAG,
  FunctionKind,
  ModuleMark,
  Precision,
  type RecordedPosition,
} from '../../profile/records';
import { withoutFileScheme } from '../../sources/file-names';
import type {
  FunctionInput,
  ResolvedFunction,
  ResolvedScript,
  ResolvedSite,
  ScriptInput,
  ScriptPosition,
  SourceReading,
} from '../../sources/types';
import { shownName } from '../../wire/script-names';
import { checkMergedCount } from '../refusals';
import { CallPlacer } from './placing/call-placer';
import { type Folders, type ScriptOptions, ScriptPool } from './script-pool';
import { SourceFaults } from './source-faults';
import type { DecodedFrame, DecodedFunction, DecodedStream } from './stream-decoder';

/** One distinct script, with the functions that have been resolved in it. */
interface KnownScript {
  readonly input: ScriptInput;
  readonly resolved: ResolvedScript;
  readonly functions: Map<string, KnownFunction>;
  /**
   * The last function seen at each start position. Every file of a folder repeats its functions, and this saves
   * building their keys.
   */
  readonly lastAt: Map<number | string, { readonly fn: DecodedFunction; readonly known: KnownFunction }>;
}

/** A function of one distinct script, with the sites already resolved in it. */
interface KnownFunction {
  readonly index: number;
  readonly inScript?: {
    readonly script: ResolvedScript;
    readonly input: FunctionInput;
    readonly sites: Map<number | string, KnownSite>;
    /** Each file of a continuous recording has the same candidates again. */
    candidatesAdded?: Set<string>;
  };
}

interface KnownSite extends Pick<ResolvedSite, 'mismatch'> {
  readonly index: number;
}

const NO_SITE: KnownSite = { index: NONE };

/** A site as one script resolved it. Several scripts, such as two bundles, can lead to the same original site. */
interface SiteInScript {
  readonly site: ResolvedSite;
  readonly script: ResolvedScript;
}

/** The engines and formats whose stacks are those of V8's CpuProfiler. */
const V8_PROFILERS = ['inspector', 'v8-profiler-next', 'cpuprofile', 'trace'];

const FLAG_VALUES = 2 * AWAITING_FLAG;

function toScriptPosition(position: RecordedPosition): ScriptPosition {
  return 'offset' in position ? position.offset : position;
}

function positionKey(position: RecordedPosition | undefined): number | string {
  if (!position) return '';
  return 'offset' in position ? position.offset : `${position.line}:${position.column}`;
}

function positiveOrNull(value: number): number | null {
  return value > 0 ? value : null;
}

function inputOf({ name, start, end }: DecodedFunction): FunctionInput {
  return { name, start: start && toScriptPosition(start), end: end && toScriptPosition(end) };
}

/** The wrapper of a large bundle is on many stacks. Its loops are not worth the second that parsing it would take. */
function isHuge({ start, end }: FunctionInput): boolean {
  return typeof start === 'number' && typeof end === 'number' && end - start > 2 ** 20;
}

function infoOf({ name, file, line, column }: ResolvedFunction): FunctionInfo {
  const start = { line: positiveOrNull(line), column: positiveOrNull(column) };
  return { kind: FunctionKind.javascript, name, file, ...start, library: null };
}

/** Functions with the same key are merged. */
function keyOf({ kind, name, file, line, column, library }: FunctionInfo): string {
  return JSON.stringify([kind, name, file, line, column, library]);
}

/**
 * Identifies a function by where it starts. The name is added where two can share a start: a file's top level, and
 * the function that V8 makes for a class's fields.
 */
function startKeyOf({ name, file, line, column }: FunctionInfo): string {
  const isShared = (line === 1 && column === 1) || name.startsWith('<');
  return JSON.stringify([file, line, column, isShared ? name : '']);
}

/** Names the frames of any number of streams, and merges functions, sites and frames by content. */
export class FramePool {
  #scriptCount = 0;
  readonly #faults = new SourceFaults();
  readonly #scripts: ScriptPool<KnownScript>;
  readonly #functions: FunctionInfo[] = [];
  readonly #functionIndexes = new Map<string, number>();
  /**
   * The index of the last function with no script that had each name. Every file of a folder names the same builtins,
   * and this saves building their keys.
   */
  readonly #lastScriptless = new Map<string, number>();
  #sampledAt: Map<string, number> | undefined;
  readonly #sites: (SiteInfo & { inference?: Inference })[] = [];
  /** By site: what repeats there, for the sites whose own text does not show it. */
  readonly #repetitions = new Map<number, Repetition | null>();
  readonly #placer = new CallPlacer();
  readonly #siteIndexes = new Map<string, { index: number; occurrences: SiteInScript[] }>();
  /** The merged frames, as pairs. The first value packs the function with the flags, and the second is the site. */
  readonly #frames = new PairTable();

  constructor(options: ScriptOptions) {
    this.#scripts = new ScriptPool<KnownScript>(({ input, resolved }) => {
      this.#scriptCount++;
      return { input, resolved, functions: new Map(), lastAt: new Map() };
    }, options);
  }

  /**
   * Returns the merged index of each of the stream's frames. If V8's own profiler recorded the stream, its calls are
   * placed first, which adds frames and stacks to it.
   */
  add(stream: DecodedStream, folders: Folders & { readonly engine: string }): number[] {
    const scripts = this.#scripts.entriesOf(stream, folders);
    if (V8_PROFILERS.includes(folders.engine)) {
      this.#placer.place(
        stream,
        scripts.map(({ input }) => input),
      );
    }
    const functions = stream.functions.map((fn) =>
      fn.kind === FunctionKind.javascript && fn.script !== 0
        ? this.#scriptFunction(fn, scripts[fn.script - 1])
        : { index: this.#scriptlessFunction(fn, folders) },
    );
    const frames = stream.frames.map((frame) => this.#frame(frame, functions[frame.function - 1]));
    checkMergedCount(stream.input, 'scripts', this.#scriptCount);
    checkMergedCount(stream.input, 'functions', this.#functions.length);
    checkMergedCount(stream.input, 'frames', this.#frames.size);
    return frames;
  }

  /**
   * The merged index of each function in a stream of counts, or NONE. Call this after the last `add`. V8's counts may
   * name a function differently from its samples, and it is then matched to the sampled function that starts at the
   * same position.
   */
  addCounted(stream: DecodedStream, folders: Folders): number[] {
    const sampledAt = (this.#sampledAt ??= new Map(
      this.#functions.map((fn, index) => [startKeyOf(fn), index]),
    ));
    const scripts = this.#scripts.entriesOf(stream, folders);
    const rows = stream.functions.map((fn) => {
      if (fn.script === 0) return NONE;
      const resolved = scripts[fn.script - 1].resolved.function(inputOf(fn));
      const info = infoOf(resolved);
      if (info.line === null || resolved.isEnclosing) return NONE;
      return (
        this.#functionIndexes.get(keyOf(info)) ??
        sampledAt.get(startKeyOf(info)) ??
        this.#internFunction(info)
      );
    });
    checkMergedCount(stream.input, 'scripts', this.#scriptCount);
    checkMergedCount(stream.input, 'functions', this.#functions.length);
    return rows;
  }

  nameOf(fn: number): string {
    return this.#functions[fn].name;
  }

  finish(): Pick<ProfileData, 'functions' | 'sites' | 'frames' | 'sourceFaults'> {
    const { firsts, seconds } = this.#frames;
    const sourceFaults = this.#faults.finish();
    return {
      functions: this.#functions,
      sites: this.#sites,
      frames: {
        function: firsts.map((value) => value / FLAG_VALUES),
        site: seconds,
        precision: new Uint8Array(firsts.map((value) => value % AWAITING_FLAG)),
        awaiting: new Uint8Array(firsts.map((value) => (value & AWAITING_FLAG ? 1 : 0))),
      },
      ...(sourceFaults.length > 0 && { sourceFaults }),
    };
  }

  #frame(frame: DecodedFrame, fn: KnownFunction): number {
    const { index: site, mismatch } =
      frame.position && frame.precision !== Precision.none
        ? this.#site(frame.position, fn)
        : this.#topLevelSite(frame, fn);
    if (frame.reading && site !== NONE) this.#addReading(site, frame.reading, frame.precision, fn);
    const functionIndex = site === NONE ? fn.index : this.#sites[site].function;
    const precision = site === NONE ? Precision.none : mismatch ? Precision.approximate : frame.precision;
    const flags = precision + (frame.awaiting ? AWAITING_FLAG : 0);
    const known = this.#frames.size;
    const row = this.#frames.intern(functionIndex * FLAG_VALUES + flags, site);
    if (row === known && fn.inScript) this.#faults.addFrame(row, fn.inScript.script, mismatch);
    return row;
  }

  /** A top level has no start to stand for its calls. If it has candidates, its file's first line does. */
  #topLevelSite({ reading }: DecodedFrame, { index, inScript }: KnownFunction): KnownSite {
    if (!inScript || !reading?.candidates) return NO_SITE;
    const { file, function: holder } = inScript.script.site(reading.candidates[0], inScript.input);
    const site = { file, line: 1, column: 0, function: holder, callText: () => undefined };
    return { index: this.#internSite(site, inScript, index, 'top level') };
  }

  #addReading(site: number, reading: SourceReading, precision: Precision, { inScript }: KnownFunction): void {
    const known = (this.#sites[site].inference ??= { isInferred: false, candidates: [], hidesCall: false });
    known.isInferred ||= precision === Precision.inferred;
    known.hidesCall ||= reading.hidesCall === true;
    const isMixed = this.#repetitions.has(site) && this.#repetitions.get(site) !== reading.repetition;
    this.#repetitions.set(site, isMixed ? null : reading.repetition);
    if (!inScript || !reading.candidates) return;
    const key = `${site} ${reading.candidates.join()}`;
    if ((inScript.candidatesAdded ??= new Set()).has(key)) return;
    inScript.candidatesAdded.add(key);
    const positions = reading.candidates
      .map((offset) => inScript.script.site(offset, inScript.input))
      .map(({ file, line, column }) => ({ file, line, column: positiveOrNull(column) }))
      .filter(({ line }) => line > 0);
    const distinct = new Map(
      [...known.candidates, ...positions].map((one) => [Object.values(one).join(), one]),
    );
    known.candidates = [...distinct.values()].sort(
      (a, b) => a.line - b.line || (a.column ?? 0) - (b.column ?? 0),
    );
  }

  #site(position: RecordedPosition, { index, inScript }: KnownFunction): KnownSite {
    if (!inScript) return NO_SITE;
    const key = positionKey(position);
    let site = inScript.sites.get(key);
    if (site === undefined) {
      const resolved = inScript.script.site(toScriptPosition(position), inScript.input);
      site = { index: this.#internSite(resolved, inScript, index), mismatch: resolved.mismatch };
      inScript.sites.set(key, site);
    }
    return site;
  }

  /** A site with a `role` stays apart from any other at its position. */
  #internSite(
    site: ResolvedSite,
    { script, input }: NonNullable<KnownFunction['inScript']>,
    ofFrame: number,
    role = '',
  ): number {
    const { file, line, column } = site;
    if (line < 1) return NONE;
    const key = `${role}${line}:${column}:${file}`;
    let known = this.#siteIndexes.get(key);
    if (!known) {
      const occurrences: SiteInScript[] = [];
      const withSource = () => occurrences.find((one) => one.script.textOf(file) !== undefined);
      const index = this.#sites.length;
      const repetitions = this.#repetitions;
      this.#siteIndexes.set(key, (known = { index, occurrences }));
      this.#sites.push({
        file,
        line,
        column: positiveOrNull(column),
        function: this.#functionOfSite(site, ofFrame),
        // Only some of the merged streams may hold the source, so each occurrence is tried.
        text: () =>
          occurrences.reduce<string | null>((text, one) => text ?? one.site.callText()?.text ?? null, null),
        fileText: () => withSource()?.script.textOf(file) ?? null,
        extent: () => withSource()?.site.callText() ?? null,
        neverIterates: () => !repetitions.has(index) && withSource()?.site.neverIterates === true,
        repetition() {
          if (repetitions.has(index)) return repetitions.get(index) ?? null;
          return isHuge(input) ? null : (withSource()?.site.callText()?.repetition ?? null);
        },
      });
    }
    known.occurrences.push({ site, script });
    return known.index;
  }

  #scriptFunction(fn: DecodedFunction, script: KnownScript): KnownFunction {
    const [start, end] = [positionKey(fn.start), positionKey(fn.end)];
    const last = script.lastAt.get(start);
    if (last?.fn.name === fn.name && positionKey(last.fn.end) === end) return last.known;
    const key = `${start} ${end} ${fn.name}`;
    let known = script.functions.get(key);
    if (!known) {
      const input = inputOf(fn);
      const index = this.#resolvedFunction(script.resolved.function(input));
      known = { index, inScript: { script: script.resolved, input, sites: new Map() } };
      script.functions.set(key, known);
    }
    script.lastAt.set(start, { fn, known });
    return known;
  }

  #resolvedFunction(fn: ResolvedFunction): number {
    return this.#internFunction(infoOf(fn));
  }

  /** A site is nearly always in its frame's own function, and comparing with that saves building a key. */
  #functionOfSite({ function: fn }: ResolvedSite, ofFrame: number): number {
    const { name, file, line, column } = this.#functions[ofFrame];
    const isSame = fn.name === name && fn.file === file && fn.line === line && fn.column === column;
    return isSame ? ofFrame : this.#resolvedFunction(fn);
  }

  #scriptlessFunction({ kind, name, library }: DecodedFunction, { home }: Folders): number {
    if (library === ModuleMark.calledFor || library === ModuleMark.imported)
      return this.#internFunction(moduleFunction(withoutFileScheme(shownName(ownName(name, home)))));
    const last = this.#lastScriptless.get(name);
    if (
      last !== undefined &&
      this.#functions[last].kind === kind &&
      (this.#functions[last].library ?? '') === library
    )
      return last;
    const index = this.#internFunction({
      kind,
      name,
      file: null,
      line: null,
      column: null,
      library: library || null,
    });
    this.#lastScriptless.set(name, index);
    return index;
  }

  #internFunction(info: FunctionInfo): number {
    const key = keyOf(info);
    let index = this.#functionIndexes.get(key);
    if (index === undefined) this.#functionIndexes.set(key, (index = this.#functions.push(info) - 1));
    return index;
  }
}
