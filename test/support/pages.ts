// The fenced blocks of a page of the manual.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from './paths';

const BLOCK = /^( *)(`{3,}|~{3,})(.*)\n([^]*?)^\1\2$/gm;

export interface Block {
  /** What follows the opening fence. */
  readonly info: string;
  readonly text: string;
}

export const readGuide = (name: string) => readFileSync(join(projectRoot, 'docs/guides', name), 'utf8');

export function blocksOf(page: string): Block[] {
  return Array.from(page.matchAll(BLOCK), ([, indent, , info, text]) => ({
    info,
    text: text.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }));
}

export const titleOf = (info: string) => /^\w+ title="(.+)"$/.exec(info)?.[1];

export function patched(text: string, diff: string): string {
  const without = (sign: string) =>
    diff
      .split(/(?<=\n)/)
      .filter((line) => !line.startsWith(sign))
      .map((line) => line.replace(/^[ +-]/, ''))
      .join('');
  const parts = text.split(without('+'));
  if (parts.length !== 2) throw new Error(`This change must fit its file in exactly one place:\n${diff}`);
  return parts.join(without('-'));
}

/** The files that a page writes, by their titles: before its `diff` blocks, and after them. */
export function filesOf(page: string): Record<'written' | 'changed', Record<string, string>> {
  const [written, changed]: Record<string, string>[] = [{}, {}];
  for (const { info, text } of blocksOf(page)) {
    const title = titleOf(info);
    if (!title) continue;
    if (info.startsWith('diff ')) changed[title] = patched(changed[title], text);
    else written[title] = changed[title] = text;
  }
  return { written, changed };
}

/** Moves files from the guide's folder `head/` to another. */
export function inFolder(folder: string, files: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name.replace(/^head\//, folder), text]),
  );
}
