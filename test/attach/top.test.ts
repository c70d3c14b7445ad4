import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Attachment } from '../../src/attach/attachment';
import { RecentStreams } from '../../src/attach/recent-streams';
import { topFrame } from '../../src/attach/top-frame';
import { widthOf } from '../../src/base/printable';
import { Terminal } from '../../src/report/terminal';
import { runCli, start, succeeded } from '../support/children';
import { cliPath, platformHasAddon } from '../support/paths';
import { PORTABLE } from '../support/tags';
import { canRun } from '../support/tools';
import { standBy, until } from './support';

/** The chunks of short captures that follow one another. */
async function capturesOf(pid: string, count: number) {
  const heard: { chunk: Buffer; capture: { readonly isOver: boolean } }[] = [];
  const attachment: Attachment = new Attachment({
    pids: [Number(pid)],
    request: { rate: 1000, clock: 'wall', sources: true, run: 'a' },
    millis: Infinity,
    longestCaptureMillis: 200,
    onJoin() {},
    onChunk(chunk, capture) {
      heard.push({ chunk, capture });
    },
    onFailure: (message) => expect.fail(message),
  });
  await attachment.start();
  await until(() => new Set(heard.map(({ capture }) => capture)).size > count);
  attachment.stop();
  await attachment.finished();
  return heard;
}

describe.runIf(platformHasAddon)('profiler top', () => {
  test('in a pipe, prints plain frames for as long as asked', async () => {
    const { pid } = await standBy('read');
    const { stdout } = await succeeded(runCli(['top', pid, '--for', '2500ms']));
    expect(stdout).not.toContain('\x1b');
    const frames = stdout.split(/^(?=\d\d:\d\d:\d\d )/m);
    expect(frames.length).toBeGreaterThan(1);
    expect(frames.at(-1)).toMatch(
      /idle 0% of the time[^]*% \([\d.]+–100\) .*scenes\.cjs:\d+:\d+ +fs\.readSync\(fd/,
    );
  });

  test('ends when its reader leaves, and when the process does', PORTABLE, async () => {
    const target = await standBy('idle');
    const [left, stayed] = [0, 1].map(() => start(process.execPath, [cliPath, 'top', target.pid]));
    await left.printed('samples');
    left.process.stdout.destroy();
    expect(await left.ended).toMatchObject({ code: 0, stderr: '' });
    await stayed.printed('idle 100% of the time');
    target.process.kill('SIGKILL');
    expect((await succeeded(stayed.ended)).stdout).toContain(`Process ${target.pid} has ended.`);
  });

  test.runIf(canRun('script', '--version')).each(['q', '\x03'])(
    'in a terminal, redraws and gives the screen back on %j',
    async (key) => {
      const { pid } = await standBy('read');
      const command = `stty rows 10 cols 70; "${process.execPath}" "${cliPath}" top ${pid} && stty -a`;
      const terminal = spawn('script', ['-qec', command, '/dev/null'], {
        env: { PATH: process.env.PATH, TERM: 'xterm' },
      });
      onTestFinished(() => void terminal.kill('SIGKILL'));
      let shown = '';
      terminal.stdout.setEncoding('utf8').on('data', (text: string) => (shown += text));
      await until(() => shown.split('fs.readSync').length > 2);
      terminal.stdin.write(key);
      expect(await once(terminal, 'close')).toEqual([0, null]);
      const [during, after] = shown.split('\x1b[?25h\x1b[?1049l');
      expect(during).toContain('\x1b[?1049h');
      expect(during).not.toContain('\n');
      expect(after).toMatch(/ icanon .* echo /s);
    },
  );

  test('fits any size, and shows what the process names as text', PORTABLE, async () => {
    const streams = new RecentStreams(Infinity);
    for (const { chunk, capture } of await capturesOf((await standBy('hostile')).pid, 2))
      streams.add(chunk, capture);
    const frame = (columns: number, mostLines: number) =>
      topFrame(
        streams.read(),
        { title: 'a\x1b[2J', from: 0, to: Date.now(), notes: ['b\x07 '.repeat(50)], mostRows: 50, mostLines },
        new Terminal({ isTTY: true, columns }, {}),
      );
    expect(frame(200, 20).join('\n')).toMatch(
      /evil\\x1b\[31m\\x0a\.js:1:\d+ +JSON\.stringify\('\\x1b]0;title/,
    );
    for (let columns = 20; columns < 130; columns += 3) {
      const lines = frame(columns, 1 + (columns % 14));
      expect(lines.length).toBeLessThanOrEqual(1 + (columns % 14));
      expect(lines.filter((line) => widthOf(line) > columns || /[\p{Cc}\u202e]/u.test(line))).toEqual([]);
    }
  });

  test('reads a growing capture as it would the whole, and forgets old ones', PORTABLE, async () => {
    const heard = await capturesOf((await standBy('endless')).pid, 8);
    const frameOf = (streams: RecentStreams) =>
      topFrame(
        streams.read(),
        { title: '', from: 0, to: Date.now(), notes: [], mostRows: 9, mostLines: Infinity },
        new Terminal({}, {}),
      );
    const [growing, whole, recent] = [Infinity, Infinity, 1].map((millis) => new RecentStreams(millis));
    const captures = [...new Set(heard.map(({ capture }) => capture))];
    for (const { chunk, capture } of heard) {
      const now = captures.indexOf(capture);
      for (const streams of [growing, whole, recent]) streams.add(chunk, capture, now);
      growing.read();
      expect(recent.read(now).streams.length).toBeLessThanOrEqual(3);
    }
    expect(frameOf(growing)).toEqual(frameOf(whole));
    expect(frameOf(whole).join('\n')).toContain('scenes.cjs');
    expect(whole.read().streams).toHaveLength(captures.length);
  });
});
