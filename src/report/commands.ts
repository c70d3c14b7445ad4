// Commands that a report suggests, ready to paste.
import { shellWord } from '../base/shell-word';
import type { Paths } from '../phrases/sites';
import type { Stretch } from '../profile/model';
import { utc } from '../profile/stretch';

export function word(text: string): string {
  return shellWord(text, process.platform);
}

/** The flags that choose this stretch again, whenever they are typed. */
export function flagsFor(stretch: Stretch | undefined): string[] {
  return Object.entries(stretch ?? {}).flatMap(([end, millis]: [string, number]) =>
    Number.isFinite(millis) ? [`--${end}`, `${utc(millis, millis % 1000 !== 0).replace(' ', 'T')}Z`] : [],
  );
}

export function commandOn(name: string, files: readonly string[], paths: Paths, ...flags: string[]): string {
  const near = files
    .map((file) => paths.path(file))
    .map((path) => (path.startsWith('-') ? `./${path}` : path));
  return ['npx --no -- profiler', name, ...[...near, ...flags].map(word)].join(' ');
}
