// Whatever a user can type, set, import or catch must be named in docs/reference.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { pushFromVariables } from '../../src/modes/pushing/settings';
import { projectRoot } from '../support/paths';
import { readTree } from './tree';

const folder = join(projectRoot, 'docs', 'reference');
const reference = readdirSync(folder)
  .map((page) => readFileSync(join(folder, page), 'utf8'))
  .join('\n');
/** Only text in backticks counts, since many names are also plain words. */
const wordsInCode = new Set(
  reference.match(/```[^]*?```|`[^`]+`/g)?.flatMap((code) => code.split(/[^\w-]+/)),
);
const undocumented = (names: string[]) => [...new Set(names)].filter((name) => !wordsInCode.has(name));

const sources = Object.entries(readTree(projectRoot)).filter(([path]) => path.startsWith('src/'));
const inSources = (pattern: RegExp) => sources.flatMap(([, text]) => text.match(pattern) ?? []);

function statementsOf(path: string): readonly ts.Statement[] {
  const text = readFileSync(join(projectRoot, path), 'utf8');
  return ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true).statements;
}

function namesExported(statement: ts.Statement): string[] {
  if (ts.isExportDeclaration(statement)) {
    const clause = statement.exportClause;
    return clause && ts.isNamedExports(clause) ? clause.elements.map(({ name }) => name.text) : [];
  }
  return /^export (?:async )?\w+ (\w+)/.exec(statement.getText())?.slice(1) ?? [];
}

test('every command and flag is in the reference', async () => {
  // src/cli/main.ts runs as it loads, so the program is put together again here.
  const program = new Command().enablePositionalOptions();
  for (const [path, text] of sources) {
    const adder = /^export function (add\w+Command)\(/m.exec(text)?.[1];
    if (!adder) continue;
    const exported = (await import(join(projectRoot, path))) as Record<string, (program: Command) => void>;
    exported[adder](program);
  }
  const names = program.commands.flatMap((command) => [
    command.name(),
    ...command.options.flatMap(({ short, long }) => [short, long].filter((flag) => flag !== undefined)),
  ]);
  expect(names).toEqual(expect.arrayContaining(['run', '--rate', '-n', '--focus']));
  expect(undocumented(names)).toEqual([]);
});

test('every variable for users is in the reference', () => {
  const names = inSources(/\bPROFILER_(?!INTERNAL_)[A-Z_]*[A-Z]\b/g);
  // The names of the push settings are computed, so they are noted as they are read.
  pushFromVariables(new Proxy({}, { get: (_, name: string) => void names.push(name) }));
  expect(names).toEqual(expect.arrayContaining(['PROFILER_RATE', 'PROFILER_PUSH_WAIT']));
  expect(undocumented(names)).toEqual([]);
});

test('every export, and every member of a Profile, is in the reference', () => {
  const members = statementsOf('src/api/types.ts')
    .filter(ts.isInterfaceDeclaration)
    .filter(({ name }) => name.text === 'Profile')
    .flatMap((profile) => profile.members.flatMap(({ name }) => name?.getText() ?? []));
  const names = [...statementsOf('src/index.ts').flatMap(namesExported), ...members];
  expect(names).toEqual(expect.arrayContaining(['withLabels', 'sampleBenchmark', 'Finding', 'saveHtml']));
  expect(undocumented(names)).toEqual([]);
});

test('every error code of the API is in the reference', () => {
  const neverThrownByTheApi = ['ERR_PROFILER_ATTACH', 'ERR_PROFILER_NO_ENGINE'];
  const codes = inSources(/\bERR_PROFILER_[A-Z_]+/g).filter((code) => !neverThrownByTheApi.includes(code));
  expect(codes).toContain('ERR_PROFILER_OUTPUT');
  expect(undocumented(codes)).toEqual([]);
});
