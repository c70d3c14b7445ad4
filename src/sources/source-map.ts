import { partitionPoint } from '../base/search';
import type * as TraceMapping from '@jridgewell/trace-mapping';
import { isObject, parseMap } from '../wire/clean-map';
import { type MapOrigin, originalFile } from './file-names';
import { ABSENT, Field, Segments } from './segments';
import type { LineAndColumn } from './types';

/** A limit on memory, since decoding makes an array for every line and every mapping. */
const MAX_MAPPINGS = 10_000_000;
const MOST_AT_ONE_POSITION = 8;

export interface MapSource {
  readonly file: string;
  readonly text?: string;
}

export interface Mapping extends LineAndColumn {
  readonly source: MapSource;
  readonly name?: string;
  readonly generated: LineAndColumn;
}

type Json = Readonly<Record<string, unknown>>;

/** A plain map, or one of those that make up a sectioned one. Its own lines and columns start at 0. */
interface MapSection {
  readonly line: number;
  readonly column: number;
  readonly segments: Segments;
  readonly sources: readonly (MapSource | undefined)[];
  readonly names: readonly unknown[];
}

function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

function parseJson(text: string): Json {
  let json: unknown;
  try {
    json = parseMap(text);
  } catch {
    throw new Error('it is not valid JSON');
  }
  if (!isObject(json) || (json.version !== 3 && json.version !== '3')) {
    throw new Error('it is not a version 3 source map');
  }
  return json;
}

/**
 * The plain maps inside a sectioned map, in order. The library's own flattening is not used, as it allocates every
 * line up to a section's offset.
 */
function plainMaps(root: Json): { map: Json; line: number; column: number }[] {
  const plain = [];
  const pending = [{ map: root, line: 0, column: 0 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (!Array.isArray(next.map.sections)) plain.push(next);
    for (const section of listOf(next.map.sections)) {
      const { map, offset } = isObject(section) ? section : ({} as Json);
      if (!isObject(map) || !isObject(offset) || !isCount(offset.line) || !isCount(offset.column)) {
        throw new Error('a section lacks its map or offset');
      }
      const column = offset.column + (offset.line === 0 ? next.column : 0);
      pending.push({ map, line: next.line + offset.line, column });
    }
  }
  return plain.reverse().sort((a, b) => a.line - b.line || a.column - b.column);
}

export class SourceMap {
  /** By file. */
  readonly sources = new Map<string, MapSource>();
  private readonly sections: MapSection[] = [];
  private mappingCount = 0;
  /** For each original, the sorted positions that mappings point to. Built on first use. */
  private targets?: Map<MapSource | undefined, number[]>;

  /** Throws for a broken map, with a message that completes "it was not used, as". */
  constructor(text: string, origin: MapOrigin, originals?: ReadonlyMap<string, string>) {
    const root = parseJson(text);
    const rootOrigin = { ...origin, webpackContext: textOf(root.x_webpackContext) };
    for (const { map, line, column } of plainMaps(root)) {
      if (typeof map.mappings !== 'string' || !Array.isArray(map.sources)) {
        throw new Error('it lacks its mappings or sources');
      }
      const sources = listOf(map.sources).map((entry, index) => {
        if (typeof entry !== 'string') return undefined;
        const file = originalFile(entry, textOf(map.sourceRoot) ?? '', rootOrigin);
        const text = textOf(listOf(map.sourcesContent)[index]) ?? originals?.get(entry);
        return this.addSource(file, text, entry.endsWith('?'));
      });
      const lines = this.decode(map.mappings);
      if (lines.some((each) => each.some((segment) => (segment[1] ?? -1) >= sources.length))) {
        throw new Error('its mappings name sources that it does not list');
      }
      this.sections.push({ line, column, segments: new Segments(lines), sources, names: listOf(map.names) });
    }
  }

  /** The last generated line that has a mapping, or 0. */
  get lastLine(): number {
    return this.sections.reduce((last, { line, segments }) => {
      let index = segments.lineCount - 1;
      while (index >= 0 && segments.countIn(index) === 0) index--;
      return index < 0 ? last : Math.max(last, line + index + 1);
    }, 0);
  }

  /** The mapping in force at a generated position: the nearest at or before it on its line. */
  at(position: LineAndColumn): Mapping | undefined {
    const found = this.find(position);
    return found && this.mapping(found.section, found.line, found.index);
  }

  /** `at`, then the other mappings of the same generated position. A minifier that inlines a call gives it several. */
  allAt(position: LineAndColumn): Mapping[] {
    const found = this.find(position);
    if (!found || found.index < 0) return [];
    const { section, line, index } = found;
    const columnAt = (each: number) => section.segments.get(line, each, Field.generatedColumn);
    const end = Math.min(section.segments.countIn(line), index + MOST_AT_ONE_POSITION);
    const all: Mapping[] = [];
    for (let each = index; each < end && columnAt(each) === columnAt(index); each++) {
      const mapping = this.mapping(section, line, each);
      if (mapping) all.push(mapping);
    }
    return all;
  }

  /** The mappings after a generated position, in order, to the end of its section. */
  *after(position: LineAndColumn): Generator<Mapping> {
    const found = this.find(position);
    if (!found) return;
    const { section } = found;
    for (let { line, index } = found; line < section.segments.lineCount; line++, index = -1) {
      while (++index < section.segments.countIn(line)) {
        const mapping = this.mapping(section, line, index);
        if (mapping) yield mapping;
      }
    }
  }

  /** Whether a generated line has several mappings, and not just one for all of it. */
  hasColumns(position: LineAndColumn): boolean {
    const found = this.find(position);
    return found !== undefined && found.section.segments.countIn(found.line) > 1;
  }

  /** Whether any mapping points into this range of an original. */
  leadsInto(source: MapSource, start: LineAndColumn, end: LineAndColumn): boolean {
    const key = (line: number, column: number) => line * 2 ** 28 + column;
    if (!this.targets) {
      this.targets = new Map([...this.sources.values()].map((each) => [each, []]));
      for (const { segments, sources } of this.sections) {
        for (let line = 0; line < segments.lineCount; line++) {
          for (let index = 0; index < segments.countIn(line); index++) {
            const get = (field: number) => segments.get(line, index, field);
            this.targets
              .get(sources[get(Field.source)])
              ?.push(key(get(Field.line) + 1, get(Field.column) + 1));
          }
        }
      }
      for (const keys of this.targets.values()) keys.sort((a, b) => a - b);
    }
    const keys = this.targets.get(source) ?? [];
    const first = partitionPoint(keys.length, (index) => keys[index] < key(start.line, start.column));
    return keys[first] < key(end.line, end.column);
  }

  private find(position: LineAndColumn): { section: MapSection; line: number; index: number } | undefined {
    const [line, column] = [position.line - 1, position.column - 1];
    const begun = partitionPoint(this.sections.length, (index) => {
      const each = this.sections[index];
      return each.line < line || (each.line === line && each.column <= column);
    });
    if (begun === 0) return undefined;
    const section = this.sections[begun - 1];
    const { segments } = section;
    const ownLine = line - section.line;
    const ownColumn = ownLine === 0 ? column - section.column : column;
    const columnAt = (each: number) => segments.get(ownLine, each, Field.generatedColumn);
    let index = partitionPoint(segments.countIn(ownLine), (each) => columnAt(each) <= ownColumn) - 1;
    // Of several mappings for one position, other readers take the first.
    const first = index < 0 ? -1 : partitionPoint(index, (each) => columnAt(each) < columnAt(index));
    if (first >= 0 && segments.get(ownLine, first, Field.source) !== ABSENT) index = first;
    return { section, line: ownLine, index };
  }

  private mapping(section: MapSection, line: number, index: number): Mapping | undefined {
    if (index < 0) return undefined;
    const get = (field: number) => section.segments.get(line, index, field);
    const source = section.sources[get(Field.source)];
    if (!source || get(Field.line) < 0 || get(Field.column) < 0) return undefined;
    return {
      source,
      line: get(Field.line) + 1,
      column: get(Field.column) + 1,
      name: textOf(section.names[get(Field.name)]),
      generated: {
        line: section.line + line + 1,
        column: get(Field.generatedColumn) + (line === 0 ? section.column : 0) + 1,
      },
    };
  }

  /**
   * Bundlers list a file once for each loader that read it, so one path can have several texts. Each different text
   * gets a numbered name. So does an entry that had a query and has no text to compare.
   */
  private addSource(file: string, text: string | undefined, hadQuery: boolean): MapSource {
    const known = this.sources.get(file);
    if (known && known.text === text && (text !== undefined || !hadQuery)) return known;
    const source = { file: known ? `${file} (${this.sources.size + 1})` : file, text };
    this.sources.set(source.file, source);
    return source;
  }

  private decode(mappings: string): readonly TraceMapping.SourceMapSegment[][] {
    if (/[^A-Za-z\d+/,;]/.test(mappings)) throw new Error('its mappings are not valid');
    for (const separator = /[,;]/g; separator.test(mappings);) {
      if (++this.mappingCount > MAX_MAPPINGS) throw new Error('it has over 10 million mappings');
    }
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- only scripts with a map need it
    const { TraceMap, decodedMappings } = require('@jridgewell/trace-mapping') as typeof TraceMapping;
    return decodedMappings(new TraceMap({ version: 3, sources: [], names: [], mappings }));
  }
}
