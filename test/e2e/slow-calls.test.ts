import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, createServer, get, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { CallComparison } from '../../src/analysis/calls/comparison';
import { runCli, start, succeeded } from '../support/children';
import { makeFolder, removeFolder } from '../support/folders';
import { cliPath, platformHasAddon } from '../support/paths';
import { readCalls, readReport } from '../support/reports';

const shop = join(__dirname, 'programs', 'shop.cjs');
const lineOf = (text: string) =>
  readFileSync(shop, 'utf8')
    .split('\n')
    .findIndex((line) => line.includes(text)) + 1;
const ORDERS = 'GET /orders/:id';
const detour = { file: shop, line: lineOf('isDue()) rebuildIndex()'), text: 'rebuildIndex()' };

interface Load {
  readonly path: string;
  readonly inFlight: number;
  /** Without one, it goes on until the others are done. */
  readonly requests?: number;
}

const folder = makeFolder();
afterAll(() => removeFolder(folder));

async function send(port: number, loads: readonly Load[]): Promise<void> {
  const agent = new Agent({ keepAlive: true });
  const left = loads.map(({ requests }) => requests ?? 0);
  const hasMore = (load: number) => (loads[load].requests ? left[load]-- > 0 : left.some((more) => more > 0));
  const clients = loads.flatMap(({ path, inFlight }, load) =>
    Array.from({ length: inFlight }, async () => {
      while (hasMore(load)) {
        const request = get({ host: '127.0.0.1', port, path, agent });
        const [response] = (await once(request, 'response')) as [IncomingMessage];
        await once(response.resume(), 'end');
      }
    }),
  );
  await Promise.all(clients).finally(() => agent.destroy());
}

/** Profiles the service under a load. Its backend answers `/30` after 30 ms. */
async function serve(name: string, flags: readonly string[], loads: readonly Load[]) {
  const backend = createServer((request, response) => {
    setTimeout(() => response.end(), Number(request.url?.slice(1)));
  });
  await once(backend.listen(0, '127.0.0.1'), 'listening');
  const file = join(folder, name);
  const backendPort = String((backend.address() as AddressInfo).port);
  const child = start(process.execPath, [
    cliPath,
    'run',
    '-o',
    file,
    '--track',
    'http',
    ...flags,
    shop,
    backendPort,
  ]);
  try {
    const port = Number.parseInt(await child.printed('ready'));
    await send(port, loads);
    await send(port, [{ path: '/quit', inFlight: 1, requests: 1 }]);
    return { file, ...(await succeeded(child.ended)) };
  } finally {
    child.process.kill();
    backend.close().closeAllConnections();
  }
}

/** So wide that no sentence is wrapped. */
const env = { COLUMNS: '1000' };
const cli = async (...args: string[]) => (await succeeded(runCli(args, { env }))).stdout;
const callsIn = (file: string, name: string) => readCalls(file, { call: [name] }).names[0];
const compare = async (file: string, ...flags: string[]) =>
  (await readReport(file, ...flags)).calls as CallComparison;

// A busy machine makes any request slow by taking the CPU from it. Under the CPU clock those add few samples.
describe.runIf(platformHasAddon)('a service in which one request in 200 takes a 40 ms detour', () => {
  const load = [
    { path: '/orders/7', inFlight: 10, requests: 2000 },
    { path: '/health', inFlight: 10 },
  ];
  let run: Awaited<ReturnType<typeof serve>>;
  beforeAll(async () => void (run = await serve('detour.prof', ['--clock', 'cpu'], load)));

  test('has the detours among the outliers of its histogram', async () => {
    const { count, histogram, outliers, slowest } = callsIn(run.file, ORDERS);
    const { detours } = JSON.parse(run.stdout.split('\n')[1]) as { detours: number };
    expect(detours).toBeGreaterThanOrEqual(5);
    expect(count).toBe(2000);
    // The profiler's own time is taken out of each, so they may be under 40 ms.
    const slow = histogram.counts.filter((_, bucket) => histogram.edgesMs[bucket + 1] > 20);
    expect(slow.reduce((a, b) => a + b)).toBeGreaterThanOrEqual(detours);
    expect(outliers?.fromMs).toBeLessThan(20);
    expect(outliers?.count).toBeGreaterThanOrEqual(detours);
    expect(slowest[detours - 1].ms).toBeGreaterThan(20);
    expect(await cli('calls', run.file, '--call', ORDERS)).toMatch(/^ +[ ^]*\^$/m);
    expect(run.stderr).toContain(`Tracked ${ORDERS}: 2,000 calls`);
  });

  test.each([[[]], [['--call', ORDERS]]])('names the detour first under --duration %j', async (flags) => {
    const { sites, onlyWaited } = await compare(run.file, '--duration', '20ms..', ...flags);
    expect(onlyWaited).toBe(false);
    expect(sites[0]).toMatchObject({ ...detour, differs: true, typical: { hits: 0 } });
    const text = await cli('report', run.file, '--duration', '20ms..', ...flags);
    expect(text).toMatch(
      /The slow calls spend \S+% of their running time at rebuildIndex\(\), the others 0%/,
    );
  });

  test('tells the requests that were stuck behind it as held up', async () => {
    // On a busy machine the detours take longer, and so does every wait.
    const { slowest } = callsIn(run.file, ORDERS);
    const stuck = ['--call', 'GET /health', '--duration', `${Math.floor(0.8 * slowest[4].ms)}ms..`];
    const { chosen, mostlyWaited } = await compare(run.file, ...stuck);
    const { mostly, heldUp, calls } = chosen.waiting!;
    expect(mostlyWaited).toBe(true);
    expect(mostly.heldUp).toBeGreaterThan(calls / 2);
    expect(heldUp?.calls[0].name).toBe(ORDERS);
    expect(heldUp?.sites[0]).toMatchObject(detour);
    const text = await cli('report', run.file, ...stuck);
    expect(text).toContain('not to blame');
    expect(text).toMatch(/what had the thread\n.*rebuildIndex\(\)/);
    expect(text).not.toContain('Findings');
  });

  test('names the detour first under --until', async () => {
    const flags = ['--clock', 'cpu', '--until', `${ORDERS}>20ms`, '--captures', '1000'];
    const { file, stderr } = await serve('until.prof', flags, [{ ...load[0], requests: 1000 }, load[1]]);
    const { sites, names, chosen } = await compare(file);
    expect(names).toEqual([ORDERS]);
    expect(chosen.calls).toBeGreaterThanOrEqual(2);
    expect(sites[0]).toMatchObject(detour);
    for (const text of [stderr, await cli('report', file)]) {
      expect(text).toContain(`captured by ${ORDERS}>20ms`);
      expect(/shop\.cjs:(\d+)/.exec(text.slice(text.indexOf('Where they ran')))?.[1]).toBe(
        String(detour.line),
      );
    }
  });

  test('says what held up a captured request that was only stuck', async () => {
    const flags = ['--until', 'GET /health>30ms', '--captures', '1000'];
    const { file } = await serve('stuck.prof', flags, [{ ...load[0], requests: 1000 }, load[1]]);
    const { mostlyWaited, chosen } = await compare(file);
    expect(mostlyWaited).toBe(true);
    expect(chosen.waiting?.heldUp?.sites).toContainEqual(expect.objectContaining(detour));
  });
});

test.runIf(platformHasAddon)(
  'with 50 requests in flight, two `await` sites have the waits that the program clocked',
  async () => {
    const { file, stdout } = await serve(
      'quote.prof',
      [],
      [{ path: '/quote', inFlight: 50, requests: 1000 }],
    );
    const clocked = JSON.parse(stdout.split('\n')[1]) as Record<
      'calls' | 'stockMs' | 'priceMs' | 'totalMs',
      number
    >;
    const { count, waiting } = callsIn(file, 'GET /quote');
    expect(count).toBe(clocked.calls);
    const shareAt = (text: string) =>
      waiting?.awaits.find(({ site }) => site?.file === shop && site.line === lineOf(text))?.fraction ?? 0;
    expect(Math.abs(shareAt("await ask('/30')") - clocked.stockMs / clocked.totalMs)).toBeLessThan(0.03);
    expect(Math.abs(shareAt("await ask('/10')") - clocked.priceMs / clocked.totalMs)).toBeLessThan(0.03);
    expect(await cli('calls', file)).toMatch(/await ask\('\/30'\)[^]*await ask\('\/10'\)/);
  },
);
