import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import { SampleKind } from '../../src/profile/records';
import { succeeded } from '../support/children';
import { engines } from '../support/engines';
import { tempFolder } from '../support/folders';
import { platformHasAddon, projectRoot } from '../support/paths';
import { type JsonReport, NO_EXIT_REPORT, readReport, runRegistered } from '../support/reports';
import { PORTABLE } from '../support/tags';

const program = join(projectRoot, 'test/capture/programs/generating.cjs');
const MIB = 2 ** 20;
/** For the samples, the real files and Node's own lines. */
const REST_BYTES = MIB;

async function record(kind: string, count: number, env: NodeJS.ProcessEnv) {
  const folder = tempFolder();
  const running = runRegistered(folder, [...NO_EXIT_REPORT, program, kind, String(count)], { env });
  await succeeded(running);
  const output = join(folder, env.PROFILER_OUTPUT ?? 'out.prof');
  const dropped = loadProfileData([output]).streams.flatMap(({ samples }) =>
    [...samples.kind].filter((sampled) => sampled === SampleKind.dropped),
  );
  expect(dropped).toEqual([]);
  return { output, report: await readReport(output) };
}

const noticesIn = (report: JsonReport) =>
  (report.notices as { code: string; message: string }[])
    .filter(({ code }) => code === 'text-left-out')
    .map(({ message }) => message);

const filesOf = (report: JsonReport, name: string) =>
  new Set(report.sites.filter((site) => site.function === name).map(({ file }) => file));

function expectText(report: JsonReport, name: string): void {
  expect(report.sites).toContainEqual(expect.objectContaining({ function: name, text: expect.any(String) }));
}

describe.each(engines)('the %s engine', (engine) => {
  const env = { PROFILER_ENGINE: engine };

  // The limits are our own sums. One kind is enough to show that each Node's scripts reach them.
  describe.each(['function', 'falsePath', 'realPath', 'map'])(
    'with 30 MB of scripts of the kind %s',
    (kind) => {
      test('bounds them, and keeps small ones and files', kind === 'function' ? {} : PORTABLE, async () => {
        const { output, report } = await record(kind, 150, env);
        expect(statSync(output).size).toBeLessThan(16 * MIB + REST_BYTES);
        expect(noticesIn(report)).toEqual([expect.stringMatching(/^The text of \d+ scripts was left out/)]);
        expectText(report, 'late');
        expectText(report, 'small');
        // Fewer than 80 scripts have their text. The rest are still placed, each under a name of its own.
        const placed = report.sites.filter((site) =>
          kind === 'map' ? site.file.startsWith('/src/') : site.function === 'generated',
        );
        if (kind !== 'realPath') expect(new Set(placed.map(({ file }) => file)).size).toBeGreaterThan(100);
      });
    },
  );

  test('saves the same text once', PORTABLE, async () => {
    const { output, report } = await record('same', 100, env);
    expect(statSync(output).size).toBeLessThan(REST_BYTES);
    expect(noticesIn(report)).toEqual([]);
    expectText(report, 'generated');
  });

  test('bounds the lengths of lines without sources', PORTABLE, async () => {
    const { output, report } = await record('lines', 80, { ...env, PROFILER_SOURCES: '0' });
    expect(statSync(output).size).toBeLessThan(8 * MIB + REST_BYTES);
    expect(filesOf(report, 'late').size).toBe(1);
    // The other engines give lines and columns themselves.
    expect(noticesIn(report)).toEqual(engine === 'native' ? [expect.stringContaining('no room')] : []);
  });

  test('bounds long names', PORTABLE, async () => {
    const { output, report } = await record('names', 100, env);
    expect(statSync(output).size).toBeLessThan(REST_BYTES);
    expect(filesOf(report, 'f'.repeat(1000)).size).toBeGreaterThan(70);
  });
});

test.runIf(platformHasAddon).each(['function', 'falsePath', 'lines', 'names'])(
  'continuous mode keeps its cap with scripts of the kind %s',
  PORTABLE,
  async (kind) => {
    const env = { PROFILER_ROTATE: '1s', PROFILER_OUTPUT: 'profiles', PROFILER_MAX_DISK: '1MB' };
    const { output, report } = await record(kind, 100, env);
    const sizes = readdirSync(output).map((name) => statSync(join(output, name)).size);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(1e6);
    expectText(report, 'late');
    if (kind !== 'names') expect(noticesIn(report)).toEqual([expect.stringContaining('PROFILER_MAX_DISK')]);
  },
);
