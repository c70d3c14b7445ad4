// What the commands print for saved profiles. After a change that is meant, run this file with --update and read the diff.
import { join } from 'node:path';
import { test } from 'vitest';
import { runCli, succeeded } from '../support/children';
import { GOLDEN_COMMANDS } from './commands';

/** The last digits of a float differ between CPUs, and between releases of V8. */
const toNineDigits = (text: string) =>
  text.replace(/(?<![\d.])\d{1,8}\.\d{10,}/g, (number) => String(Number(Number(number).toPrecision(9))));

async function outputOf(command: string): Promise<string> {
  const options = { cwd: join(__dirname, 'fixtures'), env: { TZ: 'UTC', COLUMNS: undefined } };
  const { stdout, stderr } = await succeeded(runCli(command.split(' '), options));
  return `$ profiler ${command}\n${toNineDigits(stdout)}${stderr}`;
}

test.for(Object.keys(GOLDEN_COMMANDS))('%s', async (name, { expect }) => {
  const outputs = await Promise.all(GOLDEN_COMMANDS[name].map(outputOf));
  await expect(outputs.join('\n')).toMatchFileSnapshot(`expected/${name}.txt`);
});
