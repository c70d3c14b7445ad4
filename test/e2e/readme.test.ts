// Runs what the README tells people to type, from a packed install. CONTRIBUTING.md has the conventions.
import { once } from 'node:events';
import { copyFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import manifest from '../../package.json';
import { run, type RunningChild, runNode, start, succeeded } from '../support/children';
import { makeFolder, removeFolder, writeFiles } from '../support/folders';
import { installPacked } from '../support/packing';
import { platformHasAddon, projectRoot } from '../support/paths';
import { busyFunction } from '../support/workloads';

const readme = readFileSync(join(projectRoot, 'README.md'), 'utf8');
const blocks = [...readme.matchAll(/^```(\w*)\r?\n([^]*?)^```/gm)].map(([, language, text]) => ({
  language,
  text,
}));
const blocksIn = (wanted: string) =>
  blocks.filter(({ language }) => language === wanted).map(({ text }) => text);

const lines = blocksIn('sh').flatMap((text) => text.replace(/\\\r?\n/g, '').split(/\r?\n/));
const commands = lines
  .flatMap((line) => line.split('# or: '))
  .map((command) => command.replace(/(^|\s)#.*/, '').trim())
  .filter(Boolean);
const scriptOf = (command: string) => /^npm (?:run )?(?!install\b)(\S+)/.exec(command)?.[1];
/** install.test.ts installs in each way, and the project's own scripts are what runs this test. */
const runnable = commands.filter((command) => !/^(npm|git|cd) /.test(command));

const STAYS = "if (process.env.PROFILER_MODE === 'standby')";
const PROGRAMS = {
  'package.json': '{ "name": "app", "private": true }',
  'work.cjs': `${busyFunction('doTheWork')}globalThis.doTheWork = doTheWork;`,
  'app.js': `require('./work.cjs');
    doTheWork();
    ${STAYS} setInterval(doTheWork, 500), console.log('ready');`,
  'server.js': `require('./work.cjs');
    const http = require('node:http');
    const server = http.createServer((request, response) => {
      if (request.url === '/slow') doTheWork(), doTheWork();
      response.end();
    });
    const get = (path) => new Promise((done) =>
      http.get({ host: '127.0.0.1', port: server.address().port, path, agent: false }, (r) => r.resume().on('end', done)));
    server.listen(0, '127.0.0.1', async () => {
      for (let i = 0; i < 30; i++) await get(i % 10 === 9 ? '/slow' : '/');
      ${STAYS} setInterval(get, 500, '/slow'), console.log('ready');
      else server.close();
    });`,
};

test('each block of the README is of a kind that is run, or is plain text', () => {
  expect(blocks.filter(({ language }) => !['sh', 'js', 'text'].includes(language))).toEqual([]);
  expect(runnable.length).toBeGreaterThan(0);
});

test("the README's npm scripts exist", () => {
  const scripts = commands.flatMap((command) => scriptOf(command) ?? []);
  expect(scripts).toContain('test');
  expect(Object.keys(manifest.scripts)).toEqual(expect.arrayContaining(scripts));
});

describe.runIf(platformHasAddon)('the README, in a packed install', () => {
  const collector = createServer((request, response) => request.resume().on('end', () => response.end()));
  const leftRunning: RunningChild[] = [];
  let cwd: string;
  const options = () => ({ cwd, env: { BROWSER: 'true', npm_config_update_notifier: 'false' } });

  /** Nothing may be sent to an address that the README only shows. */
  const redirected = (text: string) =>
    text.replace(/https?:\/\/[^\s'"`]+/g, `http://127.0.0.1:${(collector.address() as AddressInfo).port}`);

  function leaveRunning(command: string): RunningChild {
    const child = start('bash', ['-c', command], { ...options(), detached: true, timeoutMs: 600_000 });
    leftRunning.push(child);
    return child;
  }

  async function end({ process: { pid }, ended }: RunningChild): Promise<void> {
    try {
      process.kill(-Number(pid), 'SIGKILL');
    } catch {
      // It has ended already.
    }
    await ended;
  }

  beforeAll(async () => {
    cwd = makeFolder(PROGRAMS);
    await Promise.all([installPacked(cwd), once(collector.listen(0, '127.0.0.1'), 'listening')]);
    await succeeded(
      runNode(['-r', 'profiler/register', 'app.js'], { cwd, env: { PROFILER_OUTPUT: 'before.prof' } }),
    );
    copyFileSync(join(cwd, 'before.prof'), join(cwd, 'after.prof'));
  });
  afterAll(async () => {
    await Promise.all(leftRunning.map(end));
    collector.close();
    removeFolder(cwd);
  });

  test.each(runnable)('%s', async (shown) => {
    const command = redirected(shown).replace(/\$?\bPID\b/g, String(leftRunning.at(0)?.process.pid));
    if (command.includes('PROFILER_MODE=standby')) {
      expect(await leaveRunning(command.replace(/ &$/, '')).printed('ready')).toBe('ready\n');
    } else if (/\bprofiler top\b/.test(command)) {
      const top = leaveRunning(command);
      expect(await top.printed('work.cjs')).toContain('share');
      await end(top);
    } else {
      const { stderr } = await succeeded(run('bash', ['-c', command], options()));
      // A host is never failed for a mistake in its settings, so only these words tell of one.
      expect(stderr).not.toMatch(/unsampled|No Node\.js process was sampled|No report|Cannot /);
    }
  });

  test.each(blocksIn('js').map((text, index) => [index + 1, text]))('example %i', async (_, text) => {
    const name = /\brequire\(/.test(text) ? 'example.cjs' : 'example.mjs';
    writeFiles(cwd, { [name]: redirected(text) });
    expect(await runNode(['-r', './work.cjs', name], options())).toMatchObject({ code: 0, stderr: '' });
  });
});
