// Real programs that rotate and push until a test lets them go.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type TestContext } from 'vitest';
import { isAlive } from '../../src/push/processes';
import { start } from '../support/children';
import { registerPath } from '../support/paths';
import { folderFor, until } from './support';

/** Works a little now and then, until the file `go` exists or its folder is removed. */
const PRELUDE = `
  const fs = require('node:fs');
  function work() { for (const end = performance.now() + 3; performance.now() < end; ); }
  function live(step = work) {
    const timer = setInterval(() => (fs.existsSync('go') || !fs.existsSync(__filename) ? clearInterval(timer) : step()), 100);
    for (let times = 0; times < 10; times++) step();
    console.log('started');
  }`;

export const proc = (pid: number, file: string) => readFileSync(`/proc/${pid}/${file}`, 'latin1');

export function uploaderOf(pid: number): number | undefined {
  return proc(pid, `task/${pid}/children`)
    .split(' ')
    .filter(Boolean)
    .map(Number)
    .find((child) => {
      try {
        return proc(child, 'cmdline').includes('uploader.js');
      } catch {
        return false;
      }
    });
}

export async function launch(
  context: TestContext,
  url: string,
  program = 'live()',
  env: NodeJS.ProcessEnv = {},
  flags = ['-r', registerPath],
) {
  const cwd = folderFor(context, {
    'app.js': `${PRELUDE}\n${program}`,
    'package.json': '{ "name": "shop" }',
    'tmp/.keep': '',
  });
  const folder = env.PROFILER_OUTPUT ?? join(cwd, 'profiles');
  const host = start(process.execPath, [...flags, 'app.js'], {
    cwd,
    detached: true,
    env: {
      PROFILER_OUTPUT: folder,
      PROFILER_ROTATE: '1s',
      PROFILER_PUSH_URL: url,
      // Only a test of the wait itself should reach its end, however busy the machine is.
      PROFILER_PUSH_WAIT: '90s',
      TMPDIR: join(cwd, 'tmp'),
      ...env,
    },
  });
  let stderr = '';
  host.process.stderr.on('data', (text: string) => (stderr += text));
  await host.printed('started');
  const pid = host.process.pid!;
  const uploader = uploaderOf(pid)!;
  expect(uploader).toBeGreaterThan(0);
  const letGo = () => writeFileSync(join(cwd, 'go'), '');
  context.onTestFinished(() => void host.process.kill('SIGKILL'));
  const uploaded = (last = uploader) => until(() => !isAlive(last));
  return { ...host, pid, cwd, folder, uploader, letGo, uploaded, stderr: () => stderr };
}

/** The folder that a program made for itself, where TMPDIR was the `tmp` of its working folder. */
export function temporaryFolderIn(cwd: string): string {
  const names = readdirSync(join(cwd, 'tmp')).filter((name) => name !== '.keep');
  expect(names).toHaveLength(1);
  return join(cwd, 'tmp', names[0]);
}
