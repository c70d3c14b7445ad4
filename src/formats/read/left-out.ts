import { plural } from '../../base/numbers';
import type { Notice, StreamDescription } from '../../profile/model';
import { LeftOut } from '../../profile/records';
import type { DecodedStream } from './stream-decoder';

/** Counts the scripts of which a recording saved only a part, to stay within its limits. */
export class LeftOutScripts {
  /** By stream id, so that a stream which is given twice counts once. */
  readonly #counts = new Map<string, { text: number; positions: number }>();
  #isContinuous = false;

  add({ id, scripts }: DecodedStream, { series }: StreamDescription): void {
    const count = (flag: number) => scripts.filter(({ leftOut }) => (leftOut?.what ?? 0) & flag).length;
    const counts = { text: count(LeftOut.text), positions: count(LeftOut.positions) };
    if (counts.text + counts.positions === 0) return;
    this.#counts.set(id, counts);
    this.#isContinuous ||= series !== undefined;
  }

  notices(): Notice[] {
    if (this.#counts.size === 0) return [];
    const sentence = (key: 'text' | 'positions', words: (scripts: string) => string) => {
      const total = [...this.#counts.values()].reduce((sum, counts) => sum + counts[key], 0);
      return total === 0 ? [] : [words(plural(total, 'script'))];
    };
    const message = [
      ...sentence('text', (scripts) => `The text of ${scripts} was left out to keep the profile small.`),
      ...sentence(
        'positions',
        (scripts) =>
          `There was no room for the lines or source map of ${scripts}, so their sites are missing or unmapped.`,
      ),
      'Every sample is still counted.',
      ...(this.#isContinuous ? ['The limits are parts of the cap on the folder, PROFILER_MAX_DISK.'] : []),
    ].join(' ');
    return [{ code: 'text-left-out', message }];
  }
}
