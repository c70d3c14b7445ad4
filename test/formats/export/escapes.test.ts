// No text output carries a character that a terminal or an editor would obey.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { escapeFolded, unescapeFolded } from '../../../src/formats/export/folded-escapes';
import { Precision, SampleKind } from '../../../src/profile/records';
import { StreamWriter } from '../../../src/wire/stream-writer';
import { runCli, succeeded } from '../../support/children';
import { describeStream, fileOf, read } from '../../support/drawn';
import { tempFolder } from '../../support/folders';
import { exported, imported, seen } from '../exchange';

const UNSAFE = [...'\x1b\x7f\x85\x9b\u061c\u200b\u200f\u2028\u2029\u202e\u2066\u206a\ufeff\u{e0041}'];
const NAME = `a${UNSAFE.join('')}z`;
const rawIn = (text: string) => UNSAFE.filter((character) => text.includes(character));

function hostileProfile(): Buffer {
  const writer = new StreamWriter(describeStream({ main: NAME, host: NAME }));
  const script = writer.script({ name: `/srv/${NAME}.js` });
  const frame = writer.frame({
    function: writer.function({ name: NAME, script }),
    precision: Precision.exact,
    position: { line: 2, column: 3 },
  });
  const labelSet = writer.labels([[NAME, NAME]]);
  writer.sample({
    kind: SampleKind.javascript,
    timeMicros: 0,
    stack: writer.stack(0, frame),
    weight: 500,
    labelSet,
  });
  writer.notice(0, NAME);
  writer.end(500_000);
  return fileOf(writer);
}

test.each(['folded', 'cpuprofile', 'speedscope'] as const)(
  '%s escapes them, and an import undoes that',
  (format) => {
    const data = read(hostileProfile());
    const text = exported(data, format).toString();
    expect(rawIn(text)).toEqual([]);
    expect(seen(imported(text)).hits).toEqual({ [`${NAME} /srv/${NAME}.js:2:3`]: 500 });
  },
);

test.each([
  'report a.prof --split process --by site',
  'report a.prof --markdown --tree top-down',
  'report a.prof --json',
  'samples a.prof',
  'samples a.prof --json',
  'diff a.prof a.prof --units 2:1',
  'diff a.prof a.prof --units 2:1 --markdown',
  'diff a.prof a.prof --json',
])('%s escapes them', async (command) => {
  const cwd = tempFolder({ 'a.prof': hostileProfile() });
  const { stdout, stderr } = await succeeded(runCli(command.split(' '), { cwd }));
  expect(rawIn(stdout + stderr)).toEqual([]);
  expect(stdout).toContain('\\u202e');
  if (command.endsWith('--json')) expect(JSON.stringify(JSON.parse(stdout))).toContain(JSON.stringify(NAME));
});

test('folded escapes are a URL’s, and leave other text alone', () => {
  expect(escapeFolded('a\x9b\u2028\u202e;')).toBe('a%C2%9B%E2%80%A8%E2%80%AE%3B');
  for (const text of ['caf%C3%A9', '100%', '%41%FF%E2%80', 'é 日本 👩‍💻'])
    expect([escapeFolded(text), unescapeFolded(text)]).toEqual([text, text]);
});

test('any text survives the folded escapes', () => {
  const pieces = [
    ...UNSAFE,
    ...'% ;#{/*(\u00a0é',
    '\ud800',
    '\udfff',
    '%25',
    '%C2',
    '%9B',
    '%E2%80',
    '%AE',
    '%ED%A0%80',
  ];
  const unit = fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary', maxLength: 1 }));
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      const escaped = escapeFolded(text);
      expect(escaped).not.toMatch(/[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029;]|\s$/u);
      expect(unescapeFolded(Buffer.from(escaped).toString())).toBe(text);
    }),
    { seed: 9, numRuns: 2000 },
  );
});
