import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tempFolder } from '../support/folders';
import { platformHasAddon } from '../support/paths';
import { readReport, runRegistered } from '../support/reports';
import { busyFunction, expectSampled, messagesIn } from '../support/workloads';

/** `takeOver` closes the descriptors that lead to a file, and opens files of the program's own in their place. */
const prelude = `const fs = require('node:fs');
  ${busyFunction('before')}${busyFunction('after')}
  const leadingTo = (path) =>
    fs.readdirSync('/proc/self/fd').map(Number).filter((fd) => {
      try { return fs.readlinkSync('/proc/self/fd/' + fd) === fs.realpathSync(path); } catch {}
    });
  function takeOver(fds) {
    fds.forEach((fd) => fs.closeSync(fd));
    const own = [];
    while (fds.some((fd) => !own.includes(fd))) own.push(fs.openSync('own-' + own.length, 'a'));
    return own;
  }
  // Runs after the profiler's own ending, and fails if that closed a descriptor.
  function exitAndWriteTo(fds) {
    const { reallyExit } = process;
    process.reallyExit = (code) => { fds.forEach((fd) => fs.writeSync(fd, 'mine')); reallyExit(code); };
    process.exit();
  }
  // Until the fallback engine's timer has written again.
  function afterNextWrite(then) {
    const { size } = fs.statSync('out.prof');
    const poll = setInterval(() => fs.statSync('out.prof').size > size && (clearInterval(poll), then()), 50);
  }`;

// The native engine's threads open files too, and could take a number that these programs wait for.
const inspector = { env: { PROFILER_ENGINE: 'inspector' } };

function contentsOfOwnFiles(folder: string): Set<string> {
  const names = readdirSync(folder).filter((name) => name.startsWith('own-'));
  return new Set(names.map((name) => readFileSync(join(folder, name), 'latin1')));
}

describe.runIf(platformHasAddon)('a program that closes descriptors and opens its own', () => {
  test.each([
    ['the report', ''],
    ['a warning', `fs.rmSync('out.prof');`],
  ])('does not get %s in the file that became descriptor 2', async (_, trouble) => {
    const folder = tempFolder({ 'app.js': `${prelude} before(); ${trouble} exitAndWriteTo(takeOver([2]));` });
    expect(await runRegistered(folder, ['app.js'], inspector)).toMatchObject({ code: 0 });
    expect(contentsOfOwnFiles(folder)).toEqual(new Set(['mine']));
  });

  test("does not get a later worker's warning there", async () => {
    const folder = tempFolder({
      'app.js': `${prelude} const own = takeOver([2]); fs.rmSync('out.prof');
        new (require('node:worker_threads').Worker)('./worker.js').on('exit', () => exitAndWriteTo(own));`,
      'worker.js': '',
    });
    expect(await runRegistered(folder, ['app.js'], inspector)).toMatchObject({ code: 0 });
    expect(contentsOfOwnFiles(folder)).toEqual(new Set(['mine']));
  });

  test.each([
    ['at once', 'after(); exitAndWriteTo(own);'],
    ['after a timed write', 'afterNextWrite(() => { after(); exitAndWriteTo(own); });'],
  ])('keeps its files and all samples of a fallback engine, ending %s', async (_, rest) => {
    const folder = tempFolder({
      'app.js': `${prelude} before(); const own = takeOver(leadingTo('out.prof')); ${rest}`,
    });
    const { code, output } = await runRegistered(folder, ['app.js'], inspector);
    expect([code, contentsOfOwnFiles(folder)]).toEqual([0, new Set(['mine'])]);
    expectSampled(await readReport(output), 'before', 'after');
  });

  test('loses no samples of a fallback engine by opening the profile under the same number', async () => {
    const folder = tempFolder({
      'app.js': `${prelude} const [fd] = leadingTo('out.prof'); fs.closeSync(fd);
        while (fs.openSync('out.prof', 'r') !== fd);
        after();`,
    });
    expectSampled(await readReport((await runRegistered(folder, ['app.js'], inspector)).output), 'after');
  });

  test('finds none that a worker with a fallback engine holds open', async () => {
    const folder = tempFolder({
      'app.js': `${prelude} const held = leadingTo('out.prof').length;
        new (require('node:worker_threads').Worker)('./worker.js', { workerData: held });`,
      'worker.js': `${prelude} after();
        console.log(leadingTo('out.prof').length - require('node:worker_threads').workerData);`,
    });
    const { stdout, stderr, output } = await runRegistered(folder, ['app.js'], inspector);
    expect([stdout, messagesIn(stderr).filter((line) => line.includes('Cannot'))]).toEqual(['0\n', []]);
    expectSampled(await readReport(output), 'after');
  });
});
