// The tables that only a metric of memory has.
import type { Overview } from '../analysis/views/overview';
import type { TypeRow } from '../analysis/views/types';
import { percent, plural, size } from '../base/numbers';
import { bytesPhrase, hasBytes, locationOf, objectsPhrase, sharePhrase, typeName } from '../phrases/sites';
import type { Layout } from './layout';

const DEFAULT_TYPES = 20;
const UNPLACED_ROWS = { most: 5, leastShare: 0.01 };

export function typeBlocks(types: readonly TypeRow[], layout: Layout, top = DEFAULT_TYPES): string[][] {
  if (types.length === 0) return [];
  const row = (name: string, ...numbers: string[]) => ({ numbers, depth: 0, name, location: '' });
  const rows = types
    .slice(0, top)
    .map(({ type, total, objects }) =>
      row(typeName(type), sharePhrase(total), bytesPhrase(total), objectsPhrase(objects)),
    );
  const rest = types.slice(top);
  const sum = (part: 'fraction' | 'bytes') => rest.reduce((all, { total }) => all + total[part], 0);
  if (rest.length > 0)
    rows.push(
      row(
        `and ${plural(rest.length, 'more type')} (--top)`,
        percent(sum('fraction')),
        size(sum('bytes')),
        '',
      ),
    );
  return [
    layout.heading(
      'By type',
      'The bytes of each constructor or (kind), with 95% intervals. They leave out what an object refers to.',
    ),
    layout.table({ headers: ['share', 'bytes', 'objects'], subject: 'type', rows }),
  ];
}

/** Empty for time, and if few bytes are unplaced. */
export function unplacedBlocks({ unplacedFunctions, samples }: Overview, layout: Layout): string[][] {
  const rows = unplacedFunctions
    .filter(hasBytes)
    .filter(({ hits }) => hits >= UNPLACED_ROWS.leastShare * samples)
    .slice(0, UNPLACED_ROWS.most)
    .map((one) => ({
      numbers: [percent(one.hits / samples), bytesPhrase(one)],
      depth: 0,
      name: one.function || '(anonymous)',
      location: locationOf({ ...one, column: null }, layout),
    }));
  if (rows.length === 0) return [];
  return [
    layout.heading(
      'Unplaced bytes',
      'These were allocated at an unknown line of the function, or of one that V8 inlined into it.',
    ),
    layout.table({ headers: ['share', 'bytes'], subject: 'function', rows }),
  ];
}
