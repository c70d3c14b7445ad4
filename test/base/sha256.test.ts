import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/base/sha256';

test('digests are those of node:crypto, at every place in a block and for any characters', () => {
  const lengths = [...Array(200).keys(), 65_536, 65_537];
  const texts = lengths.map((length) => 'The quick brown fox. '.repeat(4000).slice(0, length));
  for (const text of [...texts, 'é€😀'.repeat(30), 'half \ud800 a pair', '\0'])
    expect(sha256(text)).toBe(hash('sha256', text));
});
