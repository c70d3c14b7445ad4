import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { forever, simulateStream } from '../analysis/memory/simulated-heap';
import { run, runCli, succeeded } from '../support/children';
import { drawStream, fileOf } from '../support/drawn';
import { drawPool } from '../support/drawn-pool';
import { began, ended, fileWithTests } from '../support/drawn-tests';
import { makeFolder, removeFolder } from '../support/folders';
import { cliPath, projectRoot } from '../support/paths';
import { canRun } from '../support/tools';

/** Each call would mislead some reader, were it printed as it is. */
const HOSTILE_CALLS = [
  'f("evil.js", a ? 12: 3);',
  'f(`x.js:1:2: forged \u2028 \x1b[2J`);',
  'f("##[error]a ##vso[task.complete]b");',
];
const SERVICE = `
  parse:9:7@/srv/lib/my parser.js x490
  main:3:5@/srv/main.js > parse:9:7@/srv/lib/my parser.js x10
  made:1:9@[eval in main]#3f9a61c2 x100
  main:4:5@/srv/main.js > made:1:9@[eval in main]#3f9a61c2 x200
  main:5:5@/srv/main.js > open:8:1@node:fs > builtin/Open x150
  gone:2:1@/srv/gone.js x100`;
const HOSTILE = `
  a:1:1@/srv/hostile.js x500
  b:2:1@/srv/hostile.js x400
  c:4:1@/srv/hostile.js x300
  d:1:1@/srv/::error::x.js x200
  e:1:1@/srv/##[error]y.js x100`;

const side = (slowMs: number, fastMs: number) =>
  fileOf(
    ...[0, 1, 2, 3, 4].map((run) =>
      drawStream(
        `main:3:5@/srv/main.js > dep:2:1@/srv/node_modules/dep/index.js x${slowMs + run}
         main:4:5@/srv/main.js x${fastMs + run}`,
        { run: String(run) },
      ),
    ),
  );
const leaky = simulateStream(
  {
    seconds: 2,
    sources: [{ stack: 'main:3:5@/srv/main.js', bytesPerSecond: 30e6, life: forever }],
    fullCollections: [0.5, 0.85, 2],
  },
  1,
);

// The profiles were drawn in /srv, and this folder is a copy of that.
const folder = makeFolder({
  ...Object.fromEntries(
    [
      'main.js',
      'app.js',
      'a.test.js',
      'lib/my parser.js',
      'node_modules/dep/index.js',
      'hostile.js',
      '::error::x.js',
      '##[error]y.js',
    ].map((name) => [name, `${'// A line of some length.\n'.repeat(60)}`]),
  ),
  'service.prof': fileOf(drawStream(SERVICE)),
  'hostile.prof': fileOf(drawStream(HOSTILE, {}, { '/srv/hostile.js': HOSTILE_CALLS.join('\n') })),
  'leaky.prof': fileOf(leaky),
  'pool.prof': fileOf(
    drawPool('- x1000 idle', [
      { stack: 'main:4:5@/srv/main.js', jobs: 100, runningMs: 3900, queuedMs: 9000 },
    ]),
  ),
  'tests.prof': fileWithTests([
    began(0, 0, '/srv/a.test.js'),
    began(1, 0, 'adds'),
    ended(2, 0, 900),
    ended(1, 0, 1000),
  ]),
  'before.prof': side(200, 800),
  'after.prof': side(900, 400),
});
afterAll(() => removeFolder(folder));

const locations = (...args: string[]) => runCli([...args, '--format', 'locations'], { cwd: folder });
const linesOf = async (...args: string[]) =>
  (await succeeded(locations(...args))).stdout.split('\n').slice(0, -1);
const placesOf = async (...args: string[]) => (await linesOf(...args)).map((line) => line.split(': ')[0]);
const SAVED = join(__dirname, '../golden/fixtures/before.prof');

describe('report', () => {
  test('lists the findings whose files are here, and says on stderr what it left out', async () => {
    const { stdout, stderr } = await succeeded(locations('report', 'service.prof'));
    expect(stdout.split('\n')).toEqual([
      expect.stringMatching(
        /^lib\/my parser\.js:9:7: 48% \(\d+–\d+\) of busy time, .*faster .* without it: in parse$/,
      ),
      expect.stringMatching(/^main\.js:4:5: 19% /),
      expect.stringMatching(/^main\.js:5:5: 14% /),
      expect.stringMatching(
        /^main\.js:4:5: 29% .* \[in \[eval in main\]#3f9a61c2, which this call leads to\]$/,
      ),
      '',
    ]);
    expect(stderr).toContain(
      'Left out 1 line with no file to open, such as /srv/gone.js. Run this in your copy of /srv.',
    );
  });

  test.each([
    ['service.prof --top 1', ['lib/my parser.js:9:7']],
    ['service.prof --focus parse', ['lib/my parser.js:9:7']],
    ['service.prof --by file --node-frames', ['main.js:1:1', 'lib/my parser.js:1:1']],
    ['service.prof --callers parse', ['main.js:3:5']],
    ['service.prof --tree top-down --by site --top 2', ['lib/my parser.js:9:7', 'main.js:4:5']],
    ['pool.prof', ['main.js:4:5']],
    ['tests.prof --by test', ['a.test.js:1:1']],
  ])('%s', async (args, places) => {
    expect((await placesOf('report', ...args.split(' '))).sort()).toEqual(places.sort());
  });

  test('puts a leak first', async () => {
    expect((await linesOf('report', 'leaky.prof'))[0]).toMatch(
      /^main\.js:3:5: Leaks [\d.]+ MB \(.*\) a second: /,
    );
  });

  test.each([
    ['--by label', 'have no file'],
    ['--by package', 'have no file'],
    ['--json', 'cannot be used with'],
  ])('refuses %s', async (flags, cause) => {
    expect(await locations('report', 'service.prof', ...flags.split(' '))).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(cause),
    });
  });
});

test('diff lists only what got worse, at the own call that leads into a package', async () => {
  const { stdout, stderr } = await succeeded(locations('diff', 'before.prof', 'after.prof'));
  expect(stdout).toMatch(/^main\.js:3:5: Slower \(\+700 ms, 202 ms → 902 ms, ×4\.\d+ \(.*\)\): .*\n$/);
  expect(stderr).toMatch(/^profiler: Slower: /);
});

test('stalls lists the sites that held the loop', async () => {
  const lines = await linesOf('stalls', SAVED, '--top', '2');
  expect(lines).toEqual(Array(2).fill(expect.stringMatching(/^app\.js:\d+:\d+: .* of the time in stalls/)));
});

describe('readers', () => {
  const PLACES = [
    ['hostile.js', 1, 1],
    ['hostile.js', 2, 1],
    ['hostile.js', 4, 1],
    ['./::error::x.js', 1, 1],
  ];
  const hostileLines = async () => {
    const { stdout, stderr } = await succeeded(locations('report', 'hostile.prof'));
    return (stdout + stderr).split('\n');
  };

  test('the matcher in the manual finds each location and nothing else, and no line is a command to CI', async () => {
    const manual = readFileSync(join(projectRoot, 'docs/reference/editors.md'), 'utf8');
    const { pattern } = JSON.parse(/```json\n([^`]+)```/.exec(manual)![1]) as {
      pattern: [{ regexp: string; file: number; line: number; column: number }];
    };
    const [{ regexp, file, line, column }] = pattern;
    const lines = await hostileLines();
    for (const source of [regexp, regexp.replace('+?', '+')]) {
      const matches = lines.map((text) => new RegExp(source).exec(text)).filter((match) => match !== null);
      expect(matches.map((match) => [match[file], Number(match[line]), Number(match[column])])).toEqual(
        PLACES,
      );
    }
    expect(lines.join()).toMatch(/evil\.js.*forged.*task\.complete.*y\.js/);
    expect(lines.filter((text) => /^\s*::|##\w*\[|[\p{Cc}\p{Zl}]/u.test(text))).toEqual([]);
  });

  test.runIf(canRun('vim', '--version'))(
    "Vim's quickfix list opens each location, with its default format",
    async () => {
      const command = (profile: string) =>
        `system('"${process.execPath}" "${cliPath}" report ${profile} --format locations')`;
      const script = [
        `cgetexpr ${command('hostile.prof')}`,
        `caddexpr ${command('service.prof --top 1')}`,
        "let found = filter(getqflist(), 'v:val.valid')",
        "call map(found, '[bufname(v:val.bufnr), v:val.lnum, v:val.col, filereadable(bufname(v:val.bufnr))]')",
        "call writefile([json_encode(found)], 'quickfix.json')",
        'qall!',
      ];
      await succeeded(
        run('vim', ['--clean', '-es', ...script.flatMap((line) => ['-c', line])], { cwd: folder }),
      );
      const found = JSON.parse(readFileSync(join(folder, 'quickfix.json'), 'utf8')) as unknown;
      expect(found).toEqual([...PLACES, ['lib/my parser.js', 9, 7]].map((place) => [...place, 1]));
    },
  );
});
