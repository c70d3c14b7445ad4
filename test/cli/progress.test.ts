import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { open, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { tempFolder } from '../support/folders';
import { cliPath } from '../support/paths';
import { canRun } from '../support/tools';

const WIPE = '\r\x1b[K';
const PROFILE = join(__dirname, '../golden/fixtures/before.prof');

/** Runs the command under a pseudo-terminal. `whenShown` settles once progress is on the screen. */
function onTerminal(args: string, cwd: string, env = {}) {
  const child = spawn(
    'script',
    ['-qec', `stty cols 40; set -m; "${process.execPath}" "${cliPath}" ${args}`, '/dev/null'],
    {
      cwd,
      env: { ...process.env, TERM: 'xterm', CI: undefined, NO_COLOR: '1', ...env },
    },
  );
  let screen = '';
  const whenShown = new Promise<void>((resolve) => {
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      if ((screen += text).includes(WIPE)) resolve();
    });
  });
  const type = (keys: string) => child.stdin.write(keys);
  const exitCode = once(child, 'close').then(([code]) => code as number);
  return { whenShown, type, exitCode, screen: exitCode.then(() => screen) };
}

/** A command that reads this pipe takes as long as the test makes it. */
function slowInput() {
  const folder = tempFolder({});
  execFileSync('mkfifo', [join(folder, 'slow.prof')]);
  return { folder, feed: (bytes: Buffer | string) => writeFile(join(folder, 'slow.prof'), bytes) };
}

/** Checks that progress came first, and returns what was printed after it was wiped. */
function afterProgress(screen: string): string {
  const [first, ...lines] = screen.split(WIPE);
  const rest = lines.pop()!;
  // These move the cursor off a line that is not empty.
  expect(first).toBe(' '.repeat(40));
  expect(lines.length).toBeGreaterThan(0);
  for (const line of lines) expect(line).toMatch(/^(?=.{1,39}$)[1-9]\d* s: \w/);
  return rest;
}

describe.runIf(process.platform === 'linux' && canRun('script', '--version'))('progress', () => {
  test.each([
    ['report slow.prof', /^[\d,]+ samples/],
    ['stalls slow.prof --json', /^\{/],
    [`diff slow.prof "${PROFILE}" --json`, /^\{/],
    ['export slow.prof --format folded | cat', /^\S.* \d+\r\n/],
    ['html slow.prof', /^profiler: Wrote slow\.html/],
  ])('of %s is shown after a second, and wiped before the answer', async (args, answer) => {
    const { folder, feed } = slowInput();
    const { whenShown, screen } = onTerminal(args, folder);
    await whenShown;
    await feed(readFileSync(PROFILE));
    expect(afterProgress(await screen)).toMatch(answer);
  });

  test('is wiped before an error', async () => {
    const { folder, feed } = slowInput();
    const { whenShown, screen } = onTerminal('report slow.prof', folder);
    await whenShown;
    await feed('{');
    expect(afterProgress(await screen)).toMatch(/^profiler: "slow\.prof" is /);
  });

  test('is wiped by Ctrl+C, which still ends the command at once', async () => {
    const { folder } = slowInput();
    const { whenShown, type, screen, exitCode } = onTerminal('report slow.prof', folder);
    await whenShown;
    type('\x03');
    // The terminal itself echoes the key. Nothing ever feeds the pipe, so only the signal can end the command.
    expect(afterProgress((await screen).replace('^C', '')).trim()).toBe('');
    expect(await exitCode).toBe(130);
  });

  test('of push is shown while the server is slow', async () => {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const folder = tempFolder({});
    await writeFile(join(folder, 'one.prof'), readFileSync(PROFILE));
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const { whenShown, screen } = onTerminal(`push one.prof --service test --url ${url}`, folder);
    server.on('request', (request, response) => {
      request.resume();
      void whenShown.then(() => response.end());
    });
    const rest = afterProgress(await screen.finally(() => server.close()));
    expect(rest).toMatch(/^Pushed|^Sent/);
  });

  test('is never written to a pipe, in CI, on a dumb terminal or from the background', async () => {
    const cases = [
      ['2>&1 | cat', {}],
      ['', { CI: 'true' }],
      ['', { TERM: 'dumb' }],
      ['& wait', {}],
    ] as const;
    const screens = cases.map(async ([redirection, env]) => {
      const { folder, feed } = slowInput();
      const { screen } = onTerminal(`report slow.prof ${redirection}`, folder, env);
      // Opening the pipe waits for the command, which is then held for longer than progress would take to show.
      const pipe = await open(join(folder, 'slow.prof'), 'w');
      await sleep(1600);
      await feed(readFileSync(PROFILE));
      await pipe.close();
      return screen;
    });
    for (const screen of await Promise.all(screens)) {
      expect(screen).toMatch(/^[\d,]+ samples/);
      expect(screen).not.toContain(WIPE);
    }
  });
});
