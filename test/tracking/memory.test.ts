import { describe, expect, test } from 'vitest';
import { durationsOf, load, runProgram } from './support';

const CALLS = 60_000;
/** One leaked call takes over 250 bytes. What tracking keeps by design comes to under 20 a call here. */
const MOST_BYTES_PER_CALL = 60;

/** `setup` defines `step`, which makes one tracked call named "call". `ending` runs after the heap is measured. */
async function repeated(setup: string, ending = '') {
  const { stdout, folder } = await runProgram(
    `const sampler = startSampling({ rate: 10 });
    ${setup};
    async function heapAfter(calls) {
      while (calls--) step();
      await sleep(1);
      gc();
      return process.memoryUsage().heapUsed;
    }
    const before = await heapAfter(${CALLS});
    console.log((await heapAfter(${CALLS})) - before);
    ${ending};
    sampler.stop().save('out.prof');`,
    { flags: ['--expose-gc'] },
  );
  const [stream] = load(folder).streams;
  return {
    bytesPerCall: Number(stdout) / CALLS,
    calls: durationsOf(stream, 'call'),
    notices: stream.notices,
  };
}

describe('calls leak nothing when each returns', () => {
  test.each([
    ['thenable', 'const shared = { then(resolve) { resolve(7); } }, settle = () => {}'],
    [
      'instance of a thenable class',
      'const shared = new (class { then(ok) { ok(7); } })(), settle = () => {}',
    ],
    ['pending promise', 'let settle; const shared = new Promise((resolve) => (settle = () => resolve(7)))'],
  ])('the same %s, and all end with it', async (_, shared) => {
    const { bytesPerCall, calls, notices } = await repeated(
      `${shared}; const step = track('call', () => shared)`,
      'settle(); assert.equal(await shared, 7); await sleep(1)',
    );
    expect(bytesPerCall).toBeLessThan(MOST_BYTES_PER_CALL);
    expect(calls).toMatchObject({ count: 2 * CALLS, open: 0 });
    expect(notices).toContainEqual(expect.stringContaining('waited for one promise'));
  });

  test('a copy of the last thenable', async () => {
    const { bytesPerCall, calls } = await repeated(
      `let query = { then(resolve) { resolve(7); } };
      const step = track('call', () => (query = { ...query }))`,
      'assert.equal(await query, 7)',
    );
    expect(bytesPerCall).toBeLessThan(MOST_BYTES_PER_CALL);
    expect(calls).toMatchObject({ count: 1, open: 2 * CALLS - 1 });
  });

  test('a new promise that never settles', async () => {
    const { bytesPerCall, calls } = await repeated(`const step = track('call', () => new Promise(() => {}))`);
    expect(bytesPerCall).toBeLessThan(MOST_BYTES_PER_CALL);
    expect(calls).toMatchObject({ count: 0, open: 2 * CALLS });
  });
});

test('a loop in which each call returns the next ends, with every call counted', async () => {
  const { folder } = await runProgram(`const sampler = startSampling({ rate: 10 });
    const again = track('again', async (left) => { await null; return left === 0 ? 'done' : again(left - 1); });
    assert.equal(await again(4999), 'done');
    sampler.stop().save('out.prof');`);
  const [stream] = load(folder).streams;
  expect(durationsOf(stream, 'again')).toMatchObject({ count: 5000, open: 0 });
  expect(stream.notices).toContainEqual(expect.stringContaining('nested over 256 deep'));
});
