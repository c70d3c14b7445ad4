// Lists the streams in a folder's files, cheaply enough to do so every second.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../base/messages';
import { recordsOf } from '../formats/read/byte-reader';
import { parseDescription } from '../formats/read/description';
import { openFile } from '../formats/read/files';
import { hasRotatedName, outlineOf } from '../formats/read/rotated-file';
import { isNotAProfile } from '../formats/refusals';
import type { StreamDescription } from '../profile/model';
import { RecordType } from '../profile/records';
import { includes, type PartRange } from './ranges';

/**
 * One stream in one file. It is the unit that is sent, and that the ledger remembers. A rotated file holds exactly
 * one.
 */
export interface Part {
  readonly path: string;
  readonly size: number;
  /** When the file was last written, in Unix milliseconds. */
  readonly changedAt: number;
  /** Empty if unknown. */
  readonly run: string;
  readonly series: string;
  readonly number: number;
  readonly isEnded: boolean;
  /** Absent if the file cannot be read. */
  readonly stream?: Pick<StreamDescription, 'pid' | 'startedAt' | 'rotate' | 'cwd' | 'main'> & {
    /** The stream's id. Absent for a rotated file that was only outlined, where the first stream is meant. */
    readonly id?: string;
  };
}

interface FoundStream {
  readonly id?: string;
  readonly description: StreamDescription;
  readonly isEnded: boolean;
}

/** The series and the number in a rotated file's name. */
const SERIES_AND_NUMBER = /-(\d+-[\da-f]{8})-(\d{1,9})\.prof$/;

export const keyOf = ({ series, number }: Pick<Part, 'series' | 'number'>) => `${series}/${number}`;

/** The keys, as `keyOf` makes them, that belong to this series and have one of these numbers. */
export function keysIn(keys: Iterable<string>, series: string, numbers: PartRange): string[] {
  return [...keys].filter(
    (key) => key.startsWith(`${series}/`) && includes([numbers], Number(key.slice(series.length + 1))),
  );
}

function endsStream(payload: Buffer, input: string): boolean {
  return [...recordsOf([payload], input)].some(({ type }) => type === RecordType.end);
}

function streamsIn(path: string): FoundStream[] {
  const outline = outlineOf(path);
  if (outline) return [{ description: outline, isEnded: outline.endedAt < Infinity }];
  const { streams, input } = openFile(path);
  return streams.flatMap(({ id, payloads }) => {
    const [first] = recordsOf(payloads.slice(0, 1), input);
    const json = first?.body.text() ?? '';
    const description = parseDescription(json, input);
    if ('holds' in (JSON.parse(json) as object)) return [];
    return { id, description, isEnded: endsStream(payloads[payloads.length - 1], input) };
  });
}

function partOf(
  { id, description, isEnded }: FoundStream,
  file: Pick<Part, 'path' | 'size' | 'changedAt'>,
): Part {
  const { run = '', series, part = 0, pid, startedAt, rotate, cwd, main } = description;
  const stream = { id, pid, startedAt, rotate, cwd, main };
  return { ...file, run, series: series ? `${pid}-${series}` : String(id), number: part, isEnded, stream };
}

export class PartList {
  /** What each file held when it was last read, by file name. `version` changes whenever the file does. */
  #known = new Map<string, { readonly version: string; readonly parts: Part[] }>();

  /** `choice` is the names to look at, or 'all' of the folder's files, or only the 'rotated' ones. */
  constructor(
    private readonly folder: string,
    private readonly choice: readonly string[] | 'all' | 'rotated',
  ) {}

  /** Throws if the folder exists and cannot be listed. */
  list(): Part[] {
    let names: readonly string[] = [];
    try {
      names = typeof this.choice === 'string' ? readdirSync(this.folder) : this.choice;
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
    }
    const before = this.#known;
    this.#known = new Map();
    for (const name of names) {
      const isRotated = hasRotatedName(name);
      if (this.choice === 'rotated' ? !isRotated : this.choice === 'all' && name.startsWith('.')) continue;
      const known = before.get(name);
      const isFinal = isRotated && known?.parts[0]?.isEnded;
      const file = isFinal ? known : this.#inspectFile(name, known);
      if (file) this.#known.set(name, file);
    }
    const parts = [...this.#known.values()].flatMap((file) => file.parts);
    // An unreadable file does not name its run, so it is given the run of the other parts of its series.
    const runs = new Map(parts.filter((part) => part.stream).map((part) => [part.series, part.run]));
    return parts.map((part) => (part.stream ? part : { ...part, run: runs.get(part.series) ?? '' }));
  }

  #inspectFile(name: string, known?: { readonly version: string; readonly parts: Part[] }): typeof known {
    const path = join(this.folder, name);
    let stats;
    try {
      stats = statSync(path);
    } catch {
      return undefined;
    }
    if (!stats.isFile()) return undefined;
    const version = `${stats.size} ${stats.ctimeMs}`;
    if (known?.version === version) return known;
    const file = { path, size: stats.size, changedAt: stats.mtimeMs };
    const [, series, number] = (hasRotatedName(name) && SERIES_AND_NUMBER.exec(name)) || [];
    try {
      const found = stats.size === 0 && series ? [] : streamsIn(path);
      return { version, parts: found.map((one) => partOf(one, file)) };
    } catch (error) {
      if (codeOf((error as Error).cause) === 'ENOENT') return undefined;
      // A folder may hold files that are not profiles, and those are ignored.
      if (isNotAProfile(error) && !series && this.choice === 'all') return { version, parts: [] };
      const identity = { series: series ?? `${name} ${stats.size}`, number: Number(number ?? 0) };
      return { version, parts: [{ ...file, ...identity, run: '', isEnded: false }] };
    }
  }
}
