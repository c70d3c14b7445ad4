import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli, succeeded } from '../support/children';
import { indexPath } from '../support/paths';

const { loadProfile } = createRequire(indexPath)(indexPath) as typeof import('../../src/index');
const path = join(__dirname, '../golden/fixtures/before.prof');
const profile = loadProfile(path);

test.for([
  ['report --brief --clock cpu --top 2', () => profile.brief({ clock: 'cpu', top: 2 })],
  ['calls --top 1', () => profile.calls({ top: 1 })],
  ['stalls --top 1', () => profile.stalls({ top: 1 })],
] as const)('the API returns what `%s --json` prints', async ([command, ask]) => {
  const { stdout } = await succeeded(runCli([...command.split(' '), path, '--json']));
  expect(ask()).toEqual(JSON.parse(stdout));
});

test.for([{ top: 0 }, { split: 'thread' }, null])('brief refuses the options %j', (options) => {
  expect(() => profile.brief(options as never)).toThrow(
    expect.objectContaining({ code: 'ERR_PROFILER_INVALID_OPTION' }),
  );
});

test('samples takes --top only for JSON', async () => {
  expect(await runCli(['samples', path, '--top', '2'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("'--top' needs option '--json'"),
  });
});
