import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { KeptScripts } from '../../src/sampling/fallback/kept-scripts';
import { DiskCap } from '../../src/sampling/output/disk-cap';
import { rotatedName } from '../../src/wire/rotated-names';
import { StreamWriter } from '../../src/wire/stream-writer';
import { tempFolder } from '../support/folders';

const HOUR = 3_600_000;
/** Above the highest pid of any system. */
const DEAD_PID = 2 ** 30 + 1;

test('the cap takes future files first and then the oldest, but none that is written or spared', async () => {
  const writer = new StreamWriter('{}');
  writer.flush();
  writer.end(0);
  const cutOff = Buffer.alloc(100_000);
  const ended = Buffer.concat([cutOff, writer.flush()]);
  const name = (hours: number, pid = DEAD_PID) => rotatedName(Date.now() + hours * HOUR, pid, '0123abcd', 0);
  const [stuck, elsewhere, spared, newest] = [name(-9, process.pid), name(-8), name(-7), name(-1)];
  const [future, killed, finished] = [name(1), name(-6), name(-5, process.pid)];
  const folder = tempFolder({
    ...Object.fromEntries([stuck, elsewhere, killed].map((one) => [one, cutOff])),
    ...Object.fromEntries([spared, newest, future, finished, 'mine.prof'].map((one) => [one, ended])),
  });
  const earlier = new Date(Date.now() - HOUR / 2);
  for (const one of [stuck, killed]) utimesSync(join(folder, one), earlier, earlier);

  new DiskCap({ folder, everyMillis: HOUR, maxBytes: 500_000 }).makeRoom(spared);
  const left = ['mine.prof', stuck, elsewhere, spared, newest];
  await vi.waitFor(() => expect(readdirSync(folder).sort()).toEqual(left), 60_000);
});

test('scripts are kept within a limit, until 60 parts have not sampled them', () => {
  const kept = new KeptScripts(Infinity);
  const script = { name: '', key: '', isFile: false, copy: { records: [], bytes: 7 * 2 ** 20 } };
  expect(['used', 'unused', 'third'].map((id) => kept.keep(id, script))).toEqual([true, true, false]);
  for (let part = 0; part <= 60; part++) {
    kept.beginPart();
    expect(kept.get('used')).toBe(script);
  }
  expect([kept.get('unused'), kept.keep('third', script)]).toEqual([undefined, true]);
});
