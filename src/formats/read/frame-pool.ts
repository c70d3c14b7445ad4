import { PairTable } from '../../base/pair-table';
import { type FunctionInfo, NONE, type ProfileData, type SiteInfo } from '../../profile/model';
import { AWAITING_FLAG, FunctionKind, Precision, type RecordedPosition } from '../../profile/records';
import { resolveScript } from '../../sources/index';
import type {
  FunctionInput,
  ResolvedFunction,
  ResolvedScript,
  ResolvedSite,
  ScriptPosition,
} from '../../sources/types';
import { checkCount } from '../refusals';
import { type Folders, ScriptPool } from './script-pool';
import type { DecodedFrame, DecodedFunction, DecodedStream } from './stream-decoder';

interface KnownScript {
  readonly resolved: ResolvedScript;
  readonly functions: Map<string, KnownFunction>;
  /** The last one seen to start at each position, which spares making its key in file after file. */
  readonly lastAt: Map<number | string, { readonly fn: DecodedFunction; readonly known: KnownFunction }>;
}

/** A function of one distinct script, with the sites already resolved in it. */
interface KnownFunction {
  readonly index: number;
  readonly inScript?: {
    readonly script: ResolvedScript;
    readonly input: FunctionInput;
    readonly sites: Map<number | string, number>;
  };
}

interface Sighting {
  readonly site: ResolvedSite;
  readonly script: ResolvedScript;
}

export type Resolver = typeof resolveScript;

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

function infoOf({ name, file, line, column }: ResolvedFunction): FunctionInfo {
  const start = { line: positiveOrNull(line), column: positiveOrNull(column) };
  return { kind: FunctionKind.javascript, name, file, ...start, library: null };
}

function keyOf({ kind, name, file, line, column, library }: FunctionInfo): string {
  return JSON.stringify([kind, name, file, line, column, library]);
}

/** A file's top level starts where a function may, as does V8's own function for a class's fields. */
function placeOf({ name, file, line, column }: FunctionInfo): string {
  const isShared = (line === 1 && column === 1) || name.startsWith('<');
  return JSON.stringify([file, line, column, isShared ? name : '']);
}

/** Names the frames of any number of streams, and merges functions, sites and frames by content. */
export class FramePool {
  readonly #resolvedScripts: ResolvedScript[] = [];
  readonly #scripts = new ScriptPool<KnownScript>((script) => {
    const resolved = this.resolve(script);
    this.#resolvedScripts.push(resolved);
    return { resolved, functions: new Map(), lastAt: new Map() };
  });
  readonly #functions: FunctionInfo[] = [];
  readonly #functionIndexes = new Map<string, number>();
  /** The same by a key that is quicker to make, as every file of a folder names the same builtins. */
  readonly #scriptless = new Map<string, number>();
  #sampledAt: Map<string, number> | undefined;
  readonly #sites: SiteInfo[] = [];
  readonly #siteIndexes = new Map<string, { index: number; sightings: Sighting[] }>();
  /** (function and flags, site) */
  readonly #frames = new PairTable();

  constructor(private readonly resolve: Resolver = resolveScript) {}

  /** Returns the merged index of each of the stream's frames. */
  add(stream: DecodedStream, folders: Folders): number[] {
    const scripts = this.#scripts.entriesOf(stream, folders);
    const functions = stream.functions.map((fn) =>
      fn.kind === FunctionKind.javascript && fn.script !== 0
        ? this.#scriptFunction(fn, scripts[fn.script - 1])
        : { index: this.#scriptlessFunction(fn) },
    );
    const frames = stream.frames.map((frame) => this.#frame(frame, functions[frame.function - 1]));
    checkCount(stream.input, 'scripts', this.#resolvedScripts.length);
    checkCount(stream.input, 'functions', this.#functions.length);
    checkCount(stream.input, 'frames', this.#frames.size);
    return frames;
  }

  /**
   * The merged index of each function of a stream of counts, or NONE. Call it after the last `add`: a function
   * may be named in another way here, and then takes the row of the one that was sampled at its place.
   */
  addCounted(stream: DecodedStream, folders: Folders): number[] {
    const sampledAt = (this.#sampledAt ??= new Map(this.#functions.map((fn, index) => [placeOf(fn), index])));
    const scripts = this.#scripts.entriesOf(stream, folders);
    const rows = stream.functions.map((fn) => {
      if (fn.script === 0) return NONE;
      const resolved = scripts[fn.script - 1].resolved.function(inputOf(fn));
      const info = infoOf(resolved);
      if (info.line === null || resolved.isHolder) return NONE;
      return (
        this.#functionIndexes.get(keyOf(info)) ?? sampledAt.get(placeOf(info)) ?? this.#internFunction(info)
      );
    });
    checkCount(stream.input, 'scripts', this.#resolvedScripts.length);
    checkCount(stream.input, 'functions', this.#functions.length);
    return rows;
  }

  nameOf(fn: number): string {
    return this.#functions[fn].name;
  }

  finish(): Pick<ProfileData, 'functions' | 'sites' | 'frames' | 'notices'> {
    const { firsts, seconds } = this.#frames;
    const mapProblems = new Set(this.#resolvedScripts.flatMap((script) => script.notices()));
    return {
      functions: this.#functions,
      sites: this.#sites,
      frames: {
        function: firsts.map((value) => value / FLAG_VALUES),
        site: seconds,
        precision: Uint8Array.from(firsts, (value) => value % AWAITING_FLAG),
        awaiting: Uint8Array.from(firsts, (value) => (value & AWAITING_FLAG ? 1 : 0)),
      },
      notices: [...mapProblems].map((message) => ({ code: 'source-map', message })),
    };
  }

  #frame(frame: DecodedFrame, fn: KnownFunction): number {
    const site = frame.position && frame.precision !== Precision.none ? this.#site(frame.position, fn) : NONE;
    const functionIndex = site === NONE ? fn.index : this.#sites[site].function;
    const flags = (site === NONE ? Precision.none : frame.precision) + (frame.awaiting ? AWAITING_FLAG : 0);
    return this.#frames.intern(functionIndex * FLAG_VALUES + flags, site);
  }

  #site(position: RecordedPosition, { inScript }: KnownFunction): number {
    if (!inScript) return NONE;
    const key = positionKey(position);
    let site = inScript.sites.get(key);
    if (site === undefined) {
      site = this.#internSite(
        inScript.script.site(toScriptPosition(position), inScript.input),
        inScript.script,
      );
      inScript.sites.set(key, site);
    }
    return site;
  }

  #internSite(site: ResolvedSite, script: ResolvedScript): number {
    const { file, line, column } = site;
    if (line < 1) return NONE;
    const key = `${line}:${column}:${file}`;
    let known = this.#siteIndexes.get(key);
    if (!known) {
      const sightings: Sighting[] = [];
      const withSource = () => sightings.find((one) => one.script.textOf(file) !== undefined);
      this.#siteIndexes.set(key, (known = { index: this.#sites.length, sightings }));
      this.#sites.push({
        file,
        line,
        column: positiveOrNull(column),
        function: this.#resolvedFunction(site.function),
        // Of the merged streams, only some may hold the source.
        text: () =>
          sightings.reduce<string | null>((text, one) => text ?? one.site.callText()?.text ?? null, null),
        fileText: () => withSource()?.script.textOf(file) ?? null,
        extent: () => withSource()?.site.callText() ?? null,
      });
    }
    known.sightings.push({ site, script });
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

  #scriptlessFunction({ kind, name, library }: DecodedFunction): number {
    const key = `${kind} ${library.length} ${library}${name}`;
    let index = this.#scriptless.get(key);
    if (index === undefined) {
      index = this.#internFunction({
        kind,
        name,
        file: null,
        line: null,
        column: null,
        library: library || null,
      });
      this.#scriptless.set(key, index);
    }
    return index;
  }

  #internFunction(info: FunctionInfo): number {
    const key = keyOf(info);
    let index = this.#functionIndexes.get(key);
    if (index === undefined) this.#functionIndexes.set(key, (index = this.#functions.push(info) - 1));
    return index;
  }
}
