// A real service under the real SDK, with 50 requests in flight. A sample's stack tells which request it is of, so no
// assertion on whose it is involves chance. Those on presence need one of at least 30 expected samples: under 1e-13.
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import type { ProfileData } from '../../src/profile/model';
import { spanAt } from '../../src/profile/traces';
import { ask } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';
import { runCli, start, succeeded } from '../support/children';
import { makeFolder, removeFolder } from '../support/folders';
import { platformHasAddon, registerPath } from '../support/paths';
import { functionsOf } from '../tracking/support';

const [IN_FLIGHT, REQUESTS, SLOW] = [50, 150, 57];
const traceOf = (request: number) => `feed${String(request).padStart(28, '0')}`;
const requestIn = (functions: readonly (string | null)[]) =>
  functions.flatMap((name) => /^(?:work|render|hash)(\d+)$/.exec(name ?? '')?.slice(1) ?? []).map(Number);

describe.runIf(platformHasAddon)('a Fastify service under OpenTelemetry', () => {
  const folder = makeFolder();
  const file = join(folder, 'out.prof');
  let data: ProfileData;
  let exported: { name: string; traceId: string; spanId: string }[];
  afterAll(() => removeFolder(folder));

  beforeAll(async () => {
    const env = {
      PROFILER_TRACES: '1',
      PROFILER_RATE: '4000',
      PROFILER_MEMORY_EVERY: '64KB',
      PROFILER_OUTPUT: file,
    };
    const service = start(process.execPath, ['-r', registerPath, join(__dirname, 'programs/service.cjs')], {
      env,
    });
    const [port] = /\d+/.exec(await service.printed('\n'))!;
    // Each client sends three requests, so connections pass from one trace to the next.
    const client = async (first: number) => {
      for (let number = first; number < REQUESTS; number += IN_FLIGHT) {
        const response = await fetch(`http://127.0.0.1:${port}/orders/${number}`, {
          method: 'POST',
          headers: {
            'content-type': 'application/json',
            traceparent: `00-${traceOf(number)}-00000000000000aa-01`,
          },
          body: JSON.stringify({ number }),
        });
        expect(await response.text()).toBe('{}');
      }
    };
    await Promise.all(Array.from({ length: IN_FLIGHT }, (_, first) => client(first)));
    service.process.kill('SIGUSR2');
    exported = JSON.parse((await succeeded(service.ended)).stdout.split('\n')[1]) as typeof exported;
    data = loadProfileData([file]);
  }, 120_000);

  test.each(['time', 'allocations', 'pool'] as const)(
    "every row of %s in a request's code has its trace",
    (what) => {
      const [{ samples, allocations, pool, spans }] = data.streams;
      const { stack, span } = { time: samples, allocations: allocations!.rows, pool: pool!.rows }[what];
      const rows = Array.from(stack, (one, row) => ({ functions: functionsOf(data, one), span: span![row] }));
      const ofRequests = rows.filter(({ functions }) => requestIn(functions).length > 0);
      expect(ofRequests.length).toBeGreaterThan(30);
      for (const { functions, span } of ofRequests) {
        const { traceId, name } = spanAt(spans!, span);
        expect(traceId).toBe(traceOf(requestIn(functions)[0]));
        expect(name === 'render').toBe(!functions.some((one) => /^work\d/.test(one)));
      }
    },
  );

  test('each span has the ids, and the last name, that the SDK exported', () => {
    const [{ samples, spans }] = data.streams;
    const known = new Set(exported.map(({ traceId, spanId, name }) => `${traceId} ${spanId} ${name}`));
    const sampled = [...new Set(samples.span)].filter(Boolean).map((row) => spanAt(spans!, row));
    // The caller's span is active while the server's is made.
    const own = sampled.filter(({ spanId }) => spanId !== '00000000000000aa');
    expect(own.map((span) => Object.values(span).join(' ')).filter((key) => !known.has(key))).toEqual([]);
    expect(own.map(({ name }) => name)).toContain('POST /orders/:id');
  });

  test.each([{}, { clock: 'cpu' }, { metric: 'allocated' }] as const)(
    'the slow trace shows its own code and no other request’s, under %o',
    (choice) => {
      const rows = ask(new Reader(data), 'view', { ...choice, by: 'function', trace: [traceOf(SLOW)] });
      const names = rows.map((row) => row.function);
      expect(new Set(requestIn(names))).toEqual(new Set([SLOW]));
      expect(names).toEqual(expect.arrayContaining([`work${SLOW}`, `render${SLOW}`]));
      expect(names.includes(`hash${SLOW}`) || !('clock' in choice)).toBe(true);
    },
  );

  test('the command takes a traceparent header, and narrows the pool too', async () => {
    const header = `00-${traceOf(SLOW)}-00000000000000aa-01`;
    const { stdout } = await succeeded(runCli(['report', file, '--json', '--trace', header]));
    expect(new Set(stdout.match(/\b(?:work|render|hash)\d+/g))).toEqual(
      new Set(['work', 'render', 'hash'].map((name) => name + SLOW)),
    );
  });

  test('no stack shows our wrappers', () => {
    const files = ask(new Reader(data), 'view', { by: 'file' }).map(({ file }) => file ?? '');
    expect(files.join()).toContain('AsyncLocalStorageContextManager');
    expect(files.filter((name) => name.includes('pass-through'))).toEqual([]);
  });
});
