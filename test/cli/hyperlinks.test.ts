import { hostname } from 'node:os';
import { afterAll, describe, expect, test } from 'vitest';
import { run, succeeded } from '../support/children';
import { drawStream, fileOf } from '../support/drawn';
import { makeFolder, removeFolder } from '../support/folders';
import { cliPath, registerPath } from '../support/paths';
import { canRun } from '../support/tools';

const DRAWING = `
  main:3:5@/srv/main.js > load:6:1@/srv/my lib/é; #1.js > work:2:1@/srv/work.js x500
  main:4:5@/srv/main.js > open:8:1@node:fs x300
  tool:2:1@/srv/tool.command x200
  gone:2:1@/srv/gone.js x100
  one:1:1@/srv/a/index.js x100
  two:1:1@/srv/b/index.js x100`;
const FILES = ['main.js', 'work.js', 'my lib/é; #1.js', 'tool.command', 'a/index.js', 'b/index.js'];

const folder = makeFolder({
  ...Object.fromEntries(FILES.map((name) => [name, ''])),
  'app.prof': fileOf(drawStream(DRAWING)),
  'slower.prof': fileOf(drawStream(DRAWING.replace('x500', 'x9000'))),
  'busy.js': 'for (const end = Date.now() + 400; Date.now() < end; ) Math.random();',
});
afterAll(() => removeFolder(folder));

const KITTY = {
  TERM: 'xterm-kitty',
  ...Object.fromEntries(
    ['CI', 'TERM_PROGRAM', 'VTE_VERSION', 'WT_SESSION', 'FORCE_HYPERLINK', 'TEAMCITY_VERSION'].map((name) => [
      name,
      undefined,
    ]),
  ),
};
// eslint-disable-next-line no-control-regex -- They are what it looks for.
const LINK = /\x1b]8;;([!-~]+)\x1b\\([^\x1b]+)\x1b]8;;\x1b\\/g;

async function onTerminal(args: string, env = {}) {
  const command = `stty cols 44; "${process.execPath}" ${args}`;
  const { stdout } = await succeeded(
    run('script', ['-qec', command, '/dev/null'], { cwd: folder, env: { ...KITTY, ...env } }),
  );
  // A crowded machine may show progress first.
  const screen = stdout.split('\r\x1b[K').at(-1)!;
  const links = [...screen.matchAll(LINK)].map(([, url, text]) => [text, url.replace(folder, '/here')]);
  return { screen, links: Object.fromEntries(links) as Record<string, string> };
}

const profiler = (args: string, env = {}) => onTerminal(`"${cliPath}" ${args}`, env);

describe.runIf(process.platform === 'linux' && canRun('script', '--version'))('links in a terminal', () => {
  test('lead to the source files that are here, and change nothing else', async () => {
    const [linked, plain] = await Promise.all([
      profiler('report app.prof --by site --node-frames'),
      profiler('report app.prof --by site --node-frames', { PROFILER_EDITOR: 'none' }),
    ]);
    expect(linked.links).toMatchObject({
      '/srv/main.js:3:5': `file://${hostname()}/here/main.js#3`,
      '/srv/my lib/é; #1.js:6:1': `file://${hostname()}/here/my%20lib/%C3%A9%3B%20%231.js#6`,
    });
    expect(plain.screen).toMatch(/node:fs[^]*tool\.command[^]*gone\.js/);
    expect(Object.keys(linked.links).join()).not.toMatch(/node:fs|tool|gone/);
    expect(linked.screen.replace(LINK, '$2')).toBe(plain.screen);
  });

  test('lead from a short name to its file, unless it stands for two', async () => {
    const { screen, links } = await profiler('report app.prof --tree top-down', {
      PROFILER_EDITOR: 'my:{path}@{line}',
    });
    expect(screen).toContain('index.js:1:1');
    expect([links['work.js:1:1'], links['index.js:1:1']]).toEqual(['my:/here/work.js@1', undefined]);
  });

  test.each(['diff app.prof slower.prof', 'samples app.prof -n 30 --seed 1'])('are in %s', async (args) => {
    const { links } = await profiler(args, { TERM_PROGRAM: 'vscode', TERM_PROGRAM_VERSION: '1.99.0' });
    expect(links['/srv/work.js:2:1']).toBe('file:///here/work.js#2');
  });

  test('are in the report at exit, and the program itself loads nothing for them', async () => {
    const listModules = `-e "process.on('exit', () => console.log('loaded', Object.keys(require.cache).join())); require('./busy.js')"`;
    const { screen, links } = await onTerminal(`-r "${registerPath}" ${listModules}`, {
      PROFILER_EDITOR: 'vscode',
    });
    expect(Object.values(links)).toContainEqual(
      expect.stringMatching(/^vscode:\/\/file\/here\/busy\.js:1:\d+$/),
    );
    expect(/loaded .*/.exec(screen)![0]).not.toMatch(/hyperlinks|editor-urls/);
  });

  test.each([
    ['a pipe', '| cat', { FORCE_HYPERLINK: '1' }],
    ['Markdown', '--markdown', {}],
    ['an unknown terminal', '', { TERM: 'xterm' }],
    ['Windows Terminal, with no editor chosen', '', { WT_SESSION: '1' }],
  ])('are not in %s', async (_, rest, env) => {
    const { screen } = await profiler(`report app.prof ${rest}`, env);
    expect([screen.includes('work.js:2:1'), screen.includes('\x1b]')]).toEqual([true, false]);
  });

  test('ignore an editor that is neither a name nor a safe template, and say so', async () => {
    const { stdout } = await run(
      'script',
      ['-qec', `"${process.execPath}" "${cliPath}" report app.prof`, '/dev/null'],
      {
        cwd: folder,
        env: { ...KITTY, PROFILER_EDITOR: 'x:{path}\x07' },
      },
    );
    expect(stdout).toMatch(/^profiler: PROFILER_EDITOR is ignored\. Give one of vscode, [^]*;;file:/);
  });
});
