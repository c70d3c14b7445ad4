import type { Repetition } from '../profile/model';

/** What a profile holds about one script: records 2 to 6, 66 and 67 of docs/internals/format.md. */
export interface ScriptInput {
  /** V8's name for the script: a path, a URL, whatever was given to `vm`, or empty. */
  readonly name: string;
  /** The script's `//# sourceURL`, or empty. */
  readonly sourceUrl: string;
  readonly lineOffset: number;
  readonly columnOffset: number;
  /** Whether `eval` or `new Function` made the script. */
  readonly isEval: boolean;
  /** The name of the function that ran `eval`, where known. */
  readonly evalCaller?: string;
  /** The working directory of the profiled process. */
  readonly cwd: string;
  /** Whether a different script has the same name, now that their queries are gone. */
  readonly hasNameClash?: boolean;
  /** A hash of the source, if the source was left out for its size. */
  readonly hash?: number;
  readonly source?: string;
  /** Each line's length with its terminator. Stands in for a source that was left out. */
  readonly lineLengths?: ArrayLike<number>;
  readonly sourceMap?: SourceMapInput;
  /** Original files, by their entry in the map's `sources`. The empty entry is the script's own file. */
  readonly originals?: ReadonlyMap<string, string>;
  /** Set if the lines of the script's file had other lengths than its own when it was saved. */
  readonly onDisk?: FileOnDisk;
}

export interface FileOnDisk {
  /** Whether the file changed after the recording began. */
  readonly isNewer: boolean;
  /** Whether the file names the script's source map too. If not, any map was made by a loader. */
  readonly ownsMap: boolean;
  /** Empty if they were left out. */
  readonly lineLengths: readonly number[];
}

export interface SourceMapInput {
  /** A `MapStatus`. If it is `saved`, `content` is the map. If it is `unreadable`, `content` says why. */
  readonly status: number;
  readonly location: string;
  readonly content: string;
}

/** Both 1-based, and 0 where unknown. */
export interface LineAndColumn {
  readonly line: number;
  readonly column: number;
}

/** A UTF-16 offset in the script, or the line and column that a fallback engine gave. */
export type ScriptPosition = number | LineAndColumn;

/** A function as V8 knows it. */
export interface FunctionInput {
  readonly name: string;
  readonly start?: ScriptPosition;
  readonly end?: ScriptPosition;
}

export interface SourceLocation extends LineAndColumn {
  readonly file: string;
}

/** A function and where it is defined. The name is empty for an anonymous one and for a file's top level. */
export interface ResolvedFunction extends SourceLocation {
  readonly name: string;
  /**
   * True if a build added the function that ran, and this is only the original around its code. The two have
   * different call counts.
   */
  readonly isEnclosing?: boolean;
}

export interface CallText {
  /** The code on one line, cut to a length that a report can hold. It may contain control characters. */
  readonly text: string;
  /** The extent, as UTF-16 offsets in `textOf(site.file)`. The end is exclusive. */
  readonly start: number;
  readonly end: number;
  /** Absent if the text was found without parsing. */
  readonly repetition?: Repetition;
}

export interface ResolvedSite extends SourceLocation {
  /** The function that contains the site. */
  readonly function: ResolvedFunction;
  /** Set if the text that ran here is not that of the file on disk, so that the position is not exact. */
  readonly mismatch?: 'rewritten' | 'edited';
  /** True if it is known without parsing that the `repetition` of `callText` is not 'iterates'. */
  readonly neverIterates?: boolean;
  /** The call or statement at the site, if its text was saved. This parses, so ask only for what is shown. */
  callText(): CallText | undefined;
}

/** What a function's source says of a frame that V8's own profiler left without a call. */
export interface SourceReading {
  /** The offsets of the calls that the frame may have stood at, if there is no telling which. */
  readonly candidates?: readonly number[];
  /** Null if it differs between the places at which the frame may have stood. */
  readonly repetition: Repetition | null;
  /** As in `Inference`. */
  readonly hidesCall?: boolean;
}

/** Names the positions of one script. No method throws, and none reads from disk. */
export interface ResolvedScript {
  /** The script's own path or name, before any source map. */
  readonly file: string;
  /** Where a frame of `fn` stood. */
  site(position: ScriptPosition, fn: FunctionInput): ResolvedSite;
  /** The function alone, for a frame that has no position. */
  function(fn: FunctionInput): ResolvedFunction;
  /** The text of a file that `site` or `function` named, if it was saved. */
  textOf(file: string): string | undefined;
  /** The faults of the script's source map, in whole sentences. Some show only once sites have been named. */
  notices(): readonly string[];
}
