// Labels and tracked calls share these hooks.
import { expect, test } from 'vitest';
import { indexPath } from '../support/paths';
import { runProgram } from '../tracking/support';

const SEEN = `async function look() {
  const { AsyncLocalStorage, executionAsyncId } = require('node:async_hooks');
  await sleep(1);
  const timer = setTimeout(() => {}, 1);
  console.log(sleep(1), Object.getOwnPropertySymbols(timer), executionAsyncId());
  console.log(await Object.freeze(early), await Object.freeze(sleep(1).then(() => 'frozen')));

  const down = () => { Promise.resolve(); down(); };
  assert.throws(down, RangeError);

  const storage = new AsyncLocalStorage();
  await storage.run('kept', async () => { await sleep(1); await null; console.log(storage.getStore()); });
}
const early = Promise.resolve('early');`;

const WAYS = {
  labels: `require(${JSON.stringify(indexPath)}).withLabels({ a: 1 }, look)`,
  tracking: "track('look', look)()",
};

test.each(Object.entries(WAYS))(
  'under %s, promises and timers show nothing new, and may be frozen or made at the stack’s limit',
  async (_, call) => {
    const plain = await runProgram(`${SEEN} await look();`);
    expect(plain.stdout).toContain('early frozen\nkept\n');
    expect((await runProgram(`${SEEN} startSampling(); await ${call};`)).stdout).toBe(plain.stdout);
  },
);

test.each(Object.entries(WAYS))('%s leaves an AsyncLocalStorage that is in use working', async (_, call) => {
  const { stdout } = await runProgram(`
    const storage = new (require('node:async_hooks').AsyncLocalStorage)();
    async function look() { await sleep(1); await null; console.log(storage.getStore()); }
    await storage.run('kept', async () => {
      const sampler = startSampling();
      await ${call};
      sampler.stop();
      await look();
    });`);
  expect(stdout).toBe('kept\nkept\n');
});
