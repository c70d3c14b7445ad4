// Lists the streams in a folder's files, cheaply enough to do so every second.
import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ByteReader, recordsOf } from '../formats/byte-reader';
import { parseDescription } from '../formats/description';
import { openFile, quote } from '../formats/files';
import { CHUNK_HEADER_BYTES, CHUNK_MAGIC, ChunkField } from '../profile/chunk';
import { ProfilerError } from '../profile/errors';
import { FILE_HEADER_BYTES } from '../profile/file-header';
import type { StreamDescription } from '../profile/model';
import { RecordType } from '../profile/records';

/** What is sent, and remembered as sent: one stream. A rotated file holds just one. */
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
    readonly id: string;
  };
}

interface Found {
  readonly id: string;
  readonly json: string;
  readonly isEnded: boolean;
}

const ROTATED_NAME = /^profile-\d{8}-\d{6}-(\d+-[\da-f]{8})-(\d{1,9})\.prof$/;
const HEAD_BYTES = 16_384;
/** A chunk that holds only an end record is shorter. */
const TAIL_BYTES = 64;

export const keyOf = ({ series, number }: Pick<Part, 'series' | 'number'>) => `${series}/${number}`;

function endsStream(payload: Buffer, input: string): boolean {
  return [...recordsOf([payload], input)].some(({ type }) => type === RecordType.end);
}

/** Reads only the two ends of a rotated file. Undefined where they do not tell. */
function peek(path: string, size: number): Found | undefined {
  const fd = openSync(path, 'r');
  const read = (at: number, length: number) => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(fd, bytes, 0, length, at));
  };
  try {
    const chunk = read(FILE_HEADER_BYTES, HEAD_BYTES);
    const first = new ByteReader(chunk.subarray(CHUNK_HEADER_BYTES), path);
    if (chunk.indexOf(CHUNK_MAGIC) !== 0 || first.uint() !== RecordType.stream) return undefined;
    const json = first.section(first.uint()).text();
    const id = chunk.toString('hex', ChunkField.streamId, ChunkField.number);
    const tail = read(Math.max(0, size - TAIL_BYTES), Math.min(size, TAIL_BYTES));
    const at = tail.lastIndexOf(CHUNK_MAGIC, -CHUNK_HEADER_BYTES);
    const last = tail.subarray(at < 0 ? tail.length : at);
    const payload = last.subarray(CHUNK_HEADER_BYTES);
    const isEnded = payload[0] === RecordType.end && last.readUInt32LE(ChunkField.length) === payload.length;
    return isEnded && last.toString('hex', ChunkField.streamId, ChunkField.number) !== id
      ? undefined
      : { id, json, isEnded };
  } catch {
    return undefined;
  } finally {
    closeSync(fd);
  }
}

function readWhole(path: string): Found[] {
  const { streams, input } = openFile(path);
  return streams.flatMap(({ id, payloads }) => {
    const [first] = recordsOf(payloads.slice(0, 1), input);
    return first
      ? { id, json: first.body.text(), isEnded: endsStream(payloads[payloads.length - 1], input) }
      : [];
  });
}

export class PartList {
  /** By file name. */
  #known = new Map<string, { readonly version: string; readonly parts: Part[] }>();

  /** `choice` is the names to look at, or 'all' of the folder's files, or only the 'rotated' ones. */
  constructor(
    private readonly folder: string,
    private readonly choice: readonly string[] | 'all' | 'rotated',
  ) {}

  /** Undefined if the folder cannot be listed just now. */
  list(): Part[] | undefined {
    let names: readonly string[] = [];
    try {
      names = typeof this.choice === 'string' ? readdirSync(this.folder) : this.choice;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') return undefined;
    }
    const before = this.#known;
    this.#known = new Map();
    for (const name of names) {
      const isRotated = ROTATED_NAME.test(name);
      if (this.choice === 'rotated' && !isRotated) continue;
      const known = before.get(name);
      const isFinal = isRotated && known?.parts[0]?.isEnded;
      const file = isFinal ? known : this.#look(name, known);
      if (file) this.#known.set(name, file);
    }
    const parts = [...this.#known.values()].flatMap((file) => file.parts);
    // An unreadable file belongs to the run of its neighbours.
    const runs = new Map(parts.filter((part) => part.stream).map((part) => [part.series, part.run]));
    return parts.map((part) => (part.stream ? part : { ...part, run: runs.get(part.series) ?? '' }));
  }

  #look(name: string, known?: { readonly version: string; readonly parts: Part[] }): typeof known {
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
    const [, series, number] = ROTATED_NAME.exec(name) ?? [];
    try {
      const peeked = series && peek(path, stats.size);
      const found = peeked ? [peeked] : stats.size === 0 && series ? [] : readWhole(path);
      return { version, parts: found.flatMap((one) => partOf(one, file) ?? []) };
    } catch (error) {
      const isForeign = error instanceof ProfilerError && error.code === 'ERR_PROFILER_NOT_A_PROFILE';
      // A folder may hold other things too.
      if (isForeign && !series && this.choice === 'all') return { version, parts: [] };
      const place = { series: series ?? `${name} ${stats.size}`, number: Number(number ?? 0) };
      return { version, parts: [{ ...file, ...place, run: '', isEnded: false }] };
    }
  }
}

function partOf(
  { id, json, isEnded }: Found,
  file: Pick<Part, 'path' | 'size' | 'changedAt'>,
): Part | undefined {
  const {
    run = '',
    series,
    part = 0,
    pid,
    startedAt,
    rotate,
    cwd,
    main,
  } = parseDescription(json, quote(file.path));
  if ('holds' in (JSON.parse(json) as object)) return undefined;
  const stream = { id, pid, startedAt, rotate, cwd, main };
  return {
    ...file,
    run,
    series: series === undefined ? id : `${pid}-${series}`,
    number: part,
    isEnded,
    stream,
  };
}
