import fs from 'node:fs';
import { join, relative } from 'node:path';

/** Each file under a folder, by its relative path, with a stamp that any write changes. */
export function stampsOf(folder, isLeftOut) {
  const stamps = new Map();
  for (const pending = [folder]; pending.length > 0;) {
    const parent = pending.pop();
    for (const name of fs.readdirSync(parent)) {
      const path = join(parent, name);
      if (isLeftOut(relative(folder, path))) continue;
      const stats = fs.lstatSync(path);
      if (stats.isDirectory()) pending.push(path);
      else stamps.set(relative(folder, path), `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.mode}`);
    }
  }
  return stamps;
}

/** The files that were written or removed since the stamps were taken. `content` keeps every byte. */
export function changesSince(before, folder, isLeftOut) {
  const after = stampsOf(folder, isLeftOut);
  const removed = [...before.keys()].filter((path) => !after.has(path));
  const written = [...after.keys()].filter((path) => before.get(path) !== after.get(path));
  return [
    ...removed.map((path) => ({ path, mode: 'removed', content: '' })),
    ...written.map((path) => {
      const stats = fs.lstatSync(join(folder, path));
      const content = stats.isFile() ? fs.readFileSync(join(folder, path), 'latin1') : '';
      return { path, mode: stats.mode.toString(8), content };
    }),
  ];
}
