// Insertions move columns. A source map moves them back, for profiles and for Error.stack alike.
import { pathToFileURL } from 'node:url';
import {
  decodedMap,
  type DecodedSourceMap,
  encodedMap,
  FlattenMap,
  presortedDecodedMap,
  type SourceMapSegment,
} from '@jridgewell/trace-mapping';
import { readLocal } from '../sampling/fallback/source-maps';
import { LineTable } from '../sources/line-table';
import { decodeDataUrl } from '../wire/script-names';
import type { Insertion } from './insertions';

type PositionMap = Omit<DecodedSourceMap, 'mappings'> & { readonly mappings: readonly SourceMapSegment[][] };

const MAP_COMMENT = /\/\/[#@] sourceMappingURL=([^\s'"`]+)[ \t]*$/gm;

/** The source map that a compiled file came with, changed so that its paths resolve from the file's own folder. */
function ownMap(source: string, file: URL): PositionMap | undefined {
  const address = [...source.matchAll(MAP_COMMENT)].at(-1)?.[1];
  try {
    if (address === undefined) return undefined;
    const url = address.startsWith('data:') ? file : new URL(address, file);
    const text = url === file ? decodeDataUrl(address) : readLocal(url);
    const map = decodedMap(new FlattenMap(text.replace(/^\)\]\}'.*/, '')));
    if (new URL('.', url).href === new URL('.', file).href) return map;
    return { ...map, sourceRoot: new URL(map.sourceRoot || '.', url).href };
  } catch {
    // A map that is missing or broken was of no use to the file either.
    return undefined;
  }
}

/** Maps every token of a file to itself. */
function identityMap(source: string, file: URL): PositionMap {
  const mappings = source
    .split(/\r\n?|[\n\u2028\u2029]/)
    .map((text, line) =>
      Array.from(text.matchAll(/[\w$]+|\s+|[^]|$/g), ({ index }): SourceMapSegment => [
        index,
        0,
        line,
        index,
      ]),
    );
  return { version: 3, names: [], sources: [file.href], sourcesContent: [source], mappings };
}

/**
 * Moves a line's segments past the insertions. Inserted text maps to the code before it, or, at the start of a line, to
 * the code after it.
 */
function shifted(
  segments: readonly SourceMapSegment[],
  moves: readonly [column: number, by: number][],
): SourceMapSegment[] {
  const moved = segments.map(([column, ...rest]) => {
    const shift = moves.reduce((sum, [from, by]) => (from <= column ? sum + by : sum), 0);
    return [column + shift, ...rest] as SourceMapSegment;
  });
  return segments.at(0)?.[0] === 0 && moved[0][0] > 0 ? [segments[0], ...moved] : moved;
}

/** The comment to end the rewritten file with. */
export function mapComment(source: string, path: string, insertions: readonly Insertion[]): string {
  const file = pathToFileURL(path);
  const map = ownMap(source, file) ?? identityMap(source, file);
  const lines = LineTable.ofText(source);
  const movesIn = new Map<number, [number, number][]>();
  for (const { offset, text } of insertions) {
    const { line, column } = lines.positionAt(offset)!;
    movesIn.set(line - 1, [...(movesIn.get(line - 1) ?? []), [column - 1, text.length]]);
  }
  const mappings = map.mappings.map((segments, line) => {
    const moves = movesIn.get(line);
    return moves ? shifted(segments, moves) : segments;
  });
  const json = JSON.stringify(encodedMap(presortedDecodedMap({ ...map, mappings })));
  // The comment is built from two parts, or tools would take it for this file's own source map.
  return [
    '\n//# sourceMappingURL',
    `data:application/json;base64,${Buffer.from(json).toString('base64')}`,
  ].join('=');
}
