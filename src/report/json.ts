// Prints the objects of src/json/.
import { safeJson } from '../base/unsafe-text';

/** `JSON.stringify` leaves raw some characters that terminals obey. */
export function stringify(value: unknown): string {
  return safeJson(JSON.stringify(value));
}

export function jsonLine(document: object): string {
  return `${stringify(document)}\n`;
}

/** The lists that get a line for each entry, so that tools that read lines can search them. */
const LISTS_IN_LINES = new Set([
  ...['leaks', 'allocators', 'findings', 'labels', 'tests', 'testFiles', 'types', 'causes', 'view', 'tree'],
  ...['sites', 'groups', 'names', 'stalls', 'samples', 'spans', 'traces'],
]);
/** The keys below which such lists are looked for too. */
const HOLDS_LISTS = new Set(['memory', 'pool', 'groups']);

function* piecesOf(key: string, value: unknown): Generator<string> {
  const piecesOfOne = (one: unknown) => (one && HOLDS_LISTS.has(key) ? keyByKey(one) : [stringify(one)]);
  if (!Array.isArray(value) || !LISTS_IN_LINES.has(key)) {
    yield* piecesOfOne(value);
    return;
  }
  yield '[';
  for (const [index, entry] of (value as unknown[]).entries()) {
    yield index === 0 ? '\n' : ',\n';
    yield* piecesOfOne(entry);
  }
  yield '\n]';
}

function* keyByKey(object: object): Generator<string> {
  const entries = Object.entries(object).filter(([, value]) => value !== undefined);
  for (const [index, [key, value]] of entries.entries()) {
    yield `${index === 0 ? '{' : ','}${stringify(key)}:`;
    yield* piecesOf(key, value);
  }
  yield '}';
}

/** It comes in pieces, since the whole can outgrow a string. */
export function* jsonLines(document: object): Generator<string> {
  yield* keyByKey(document);
  yield '\n';
}
