// Format 1 allows whole script names, and the first release wrote them.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MapStatus, Precision, SampleKind } from '../../src/profile/records';
import { StreamWriter } from '../../src/wire/stream-writer';
import { describeStream, fileOf, read } from '../support/drawn';
import { tempFolder } from '../support/folders';
import { indexPath } from '../support/paths';
import { jsonReport } from '../support/printed';

const { loadProfile } = createRequire(__filename)(indexPath) as typeof import('../../src/index');

const MAP_URL = 'https://ann:SECRET@cdn.test/a.map?key=SECRET';

/** Script number n has n + 1 samples. */
function fileWithWholeNames(): Buffer {
  const writer = new StreamWriter(describeStream());
  const scripts = [
    ['https://ann:SECRET@cdn.test/a.js?id=SECRET1', 'one();'],
    ['https://ann:SECRET@cdn.test/a.js?id=SECRET2', 'another();'],
    ['data:text/javascript,inline();//SECRET', 'inline();//SECRET'],
  ];
  scripts.forEach(([name, source], index) => {
    const script = writer.script({ name });
    writer.source(script, source);
    if (index === 0)
      writer.sourceMap(script, MapStatus.unreadable, MAP_URL, `${MAP_URL} is not a local file`);
    const fn = writer.function({ name: '', script, start: { offset: 0 } });
    const frame = writer.frame({ function: fn, precision: Precision.exact, position: { offset: 0 } });
    const stack = writer.stack(0, frame);
    writer.sample({ kind: SampleKind.javascript, timeMicros: 1000 * index, stack, weight: index + 1 });
  });
  writer.end(10_000);
  return fileOf(writer);
}

test('a file with whole names keeps its scripts apart, and its report shows no secret', () => {
  const report = jsonReport(read(fileWithWholeNames()), {});
  expect(report).not.toContain('SECRET');
  expect(JSON.parse(report)).toMatchObject({
    samples: 6,
    sites: [
      { hits: 3, text: 'inline()', file: expect.stringMatching(/^\[data URL\]#/) },
      { hits: 2, text: 'another()', file: expect.stringMatching(/^https:\/\/cdn\.test\/a\.js#/) },
      { hits: 1, text: 'one()', file: expect.stringMatching(/^https:\/\/cdn\.test\/a\.js#/) },
    ],
  });
});

test('saving it without sources removes the secrets, and no sample', () => {
  const folder = tempFolder();
  const [whole, bare] = [join(folder, 'whole.prof'), join(folder, 'bare.prof')];
  writeFileSync(whole, fileWithWholeNames());
  loadProfile(whole).save(bare, { sources: false });
  expect(readFileSync(bare, 'latin1')).not.toContain('SECRET');
  expect(loadProfile(bare).callSites()).toMatchObject([{ hits: 3 }, { hits: 2 }, { hits: 1 }]);
});
