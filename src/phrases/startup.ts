import { duration, percent } from '../base/numbers';
import { clip } from '../base/printable';
import type { Section } from '../query/report';
import type { Passage } from './run';
import { locationOf, type Paths } from './sites';

const MOST_IMPORTS = 3;
/** An import is named from this share of the start-up. */
const NOTABLE_SHARE = 0.05;
const LONGEST_TEXT = 60;

export function startUpPassage({ startup }: Pick<Section, 'startup'>, paths: Paths): Passage | null {
  if (!startup) return null;
  const { durationMs, endSeconds, fraction, hits } = startup;
  const imports = startup.imports
    .filter((one) => one.hits >= NOTABLE_SHARE * hits)
    .slice(0, MOST_IMPORTS)
    .map((one) => {
      const where = locationOf(one, paths);
      return `${one.text === null ? where : `${clip(one.text, LONGEST_TEXT)} (${where})`} ${percent(one.fraction)}`;
    });
  return {
    sentences: [
      `Start-up took ${duration(durationMs)} and ${percent(fraction)} of the samples, and is in no finding.`,
      ...(imports.length > 0
        ? [`Its largest import${imports.length > 1 ? 's' : ''}: ${imports.join(', ')}.`]
        : []),
    ],
    hint: `--to ${endSeconds}s reports on start-up, and --from ${endSeconds}s on the rest.`,
  };
}
