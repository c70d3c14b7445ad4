import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { SiteTable } from '../../src/analysis/shares/call-sites';
import { select } from '../../src/analysis/shares/selection';
import { overviewOf } from '../../src/analysis/views/overview';
import { loadProfileData } from '../../src/formats/load';
import { runCli, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { SCENES } from './support';

export function read(path: string) {
  const data = loadProfileData([path]);
  const selection = select(data, {});
  const table = new SiteTable(selection);
  const sites = table.ranking.map((site) => table.describe(site));
  return {
    ...overviewOf(selection),
    streams: data.streams,
    sites,
    functions: sites.map((site) => site.function),
  };
}

export async function attach(pid: string, ...flags: string[]) {
  const output = join(tempFolder(), 'out.prof');
  const { stderr } = await succeeded(runCli(['attach', pid, '--for', '500ms', '-o', output, ...flags]));
  return { ...read(output), stderr, bytes: readFileSync(output) };
}

/** Where `text` stands on the line of the scenes that ends in this comment. */
export function placeOf(comment: string, text: string, file = SCENES) {
  const lines = readFileSync(file, 'utf8').split('\n');
  const index = lines.findIndex((line) => line.endsWith(`// ${comment}`));
  return { file, line: index + 1, column: lines[index].indexOf(text) + 1 };
}

/** What a failed attach says. It must leave an earlier profile alone. */
export async function refusalOf(...args: string[]): Promise<string> {
  const output = join(tempFolder({ 'out.prof': 'earlier' }), 'out.prof');
  const { code, stderr } = await runCli(['attach', '-o', output, ...args]);
  expect(code).toBe(1);
  expect(readFileSync(output, 'utf8')).toBe('earlier');
  return stderr;
}
