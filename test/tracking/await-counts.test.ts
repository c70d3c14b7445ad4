import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { runCli, succeeded } from '../support/children';
import { makeFolder, removeFolder } from '../support/folders';
import { platformHasAddon } from '../support/paths';
import { NO_EXIT_REPORT, readCalls, runRegistered } from '../support/reports';
import { programPath } from './support';

describe.runIf(platformHasAddon)('the times that a call reaches an await', () => {
  const folder = makeFolder();
  let output = '';
  beforeAll(async () => {
    const running = runRegistered(folder, [...NO_EXIT_REPORT, programPath('querying-service.cjs')]);
    await succeeded(running);
    ({ output } = await running);
  });
  afterAll(() => removeFolder(folder));

  const waitingOf = (name: string) => readCalls(output, { call: [name] }).names[0].waiting!;
  const printed = async (...args: string[]) =>
    (await succeeded(runCli([...args, output]))).stdout.replace(/\s+/g, ' ');

  test('are those of a loop, at the await and at the caller that repeats it', async () => {
    const [{ site, times, callers }] = waitingOf('loop').awaits;
    expect(site?.text).toBe('await get(backend, `/${millis}`)');
    expect(times).toEqual({ typical: 11, largest: 201, mean: 58.5, inTurn: 11 });
    expect(callers.at(-1)).toMatchObject({ text: 'await query(5)', times: { typical: 10, largest: 200 } });
    expect(await printed('calls', '--call', 'loop')).toMatch(
      /11× \(201\).*A call reaches await query\(5\) 10 times \(200 at most\), one after another.* an N\+1/,
    );
  });

  test('are one for a slow query', async () => {
    expect(waitingOf('single').awaits[0].times).toEqual({ typical: 1, largest: 1, mean: 1, inTurn: 1 });
    const text = await printed('calls', '--call', 'single');
    expect(text).toMatch(/A call reaches await get.* once, and waits .* a single wait/);
    expect(text).not.toContain('N+1');
  });

  test('are not in turn under Promise.all', async () => {
    expect(waitingOf('together').awaits[0].times).toMatchObject({ typical: 12, inTurn: 1 });
    const text = await printed('calls', '--call', 'together');
    expect(text).toContain('12 times, all at the same time');
    expect(text).not.toContain('N+1');
  });

  test('tell a slow query from a loop that goes through the same helper', async () => {
    const { awaits, paths } = waitingOf('mixed');
    expect(awaits[0].times?.typical).toBe(7);
    const timesUnder = (text: string) =>
      paths.find(({ steps }) => steps.at(-2)?.text === text)?.steps.at(-1)?.times?.typical;
    expect([timesUnder('await query(400)'), timesUnder('await query(8)')]).toEqual([1, 6]);
    expect(await printed('calls', '--call', 'mixed')).toContain('under await query(400) once');
  });

  test('are set beside those of typical calls in the account of slow ones', async () => {
    const { slowest } = readCalls(output, { call: ['loop'] }).names[0];
    const cutOff = Math.round((slowest[0].ms + slowest[1].ms) / 2);
    expect(await printed('report', '--call', 'loop', '--duration', `${cutOff}ms..`)).toMatch(
      /Such a call reaches await query\(5\) 200 times, one after another.* A typical call reaches it 10 times/,
    );
  });
});
