// How spans are followed in a process. `spin` gives each function 60 expected samples, so one has none with a chance under 1e-26.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import type { ProfileData } from '../../src/profile/model';
import { spanNameAt } from '../../src/profile/traces';
import { ask } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';
import { indexPath, platformHasAddon, projectRoot } from '../support/paths';
import { functionsOf, HAS_HOOKS, runProgram, sampled } from '../tracking/support';

const env = { NODE_PATH: join(projectRoot, 'node_modules') };
const TRACES = '{ rate: 2000, traces: true }';
const SDK = `
  const { context, trace, ROOT_CONTEXT } = require('@opentelemetry/api');
  const sdk = require('@opentelemetry/sdk-trace-node');
  const register = (options) => { const provider = new sdk.NodeTracerProvider(options); provider.register(); return provider.getTracer('t'); };
  const mark = (name) => new Function('spin', 'return function ' + name + '() { spin(30); }')(spin);`;

/** By marked function: the names of the spans that its samples have. */
function spansByMark(data: ProfileData): Record<string, string> {
  const found = new Map<string, Set<string>>();
  for (const { samples, spans } of data.streams) {
    samples.stack.forEach((stack, row) => {
      const functions = functionsOf(data, stack);
      const mark = functions[functions.indexOf('spin') - 1] as string | undefined;
      const name = samples.span?.[row] ? spanNameAt(spans!, samples.span[row]) : 'none';
      if (mark) found.set(mark, (found.get(mark) ?? new Set()).add(name));
    });
  }
  return Object.fromEntries([...found].map(([mark, names]) => [mark, [...names].join()]));
}

const marks = async (body: string) => spansByMark((await sampled(`${SDK} ${body}`, { env }, TRACES)).data);

describe.runIf(platformHasAddon)('with traces', () => {
  test('a span is active for its own work, and for nothing after it', async () => {
    const found = await marks(`
      const tracer = register();
      tracer.startActiveSpan('sync', () => { tracer.startActiveSpan('child', mark('inChild')); mark('inSync')(); });
      assert.throws(() => tracer.startActiveSpan('throws', () => { throw new Error(); }));
      mark('afterThrow')();
      const bound = await tracer.startActiveSpan('async', async () => {
        await { then: (resume) => setTimeout(resume, 1) };
        mark('resumed')();
        context.with(ROOT_CONTEXT, mark('inRoot'));
        await require('node:fs/promises').stat('.');
        return [context.bind(context.active(), mark('bound')), require('node:async_hooks').AsyncResource.bind(mark('resource'))];
      });
      mark('afterAll')();
      for (const fn of bound) fn();
      require(${JSON.stringify(indexPath)}).withLabels({ a: 1 }, () => tracer.startActiveSpan('labelled', mark('both')));
      const manager = globalThis[Symbol.for('opentelemetry.js.api.1')].context;
      const token = manager.attach(trace.setSpan(ROOT_CONTEXT, tracer.startSpan('attached')));
      mark('whileAttached')();
      token.dispose();
      mark('detached')();`);
    expect(found).toEqual({
      ...{ inChild: 'child', inSync: 'sync', afterThrow: 'none', resumed: 'async', inRoot: 'none' },
      ...{ afterAll: 'none', bound: 'async', resource: 'async', both: 'labelled' },
      ...{ whileAttached: 'attached', detached: 'none' },
    });
  });

  test('a span keeps its last name, and odd spans do no harm', async () => {
    const found = await marks(`
      const tracer = register();
      tracer.startActiveSpan('early', (span) => { mark('renamedInside')(); span.updateName('inside'); });
      tracer.startActiveSpan('early', (span) => { mark('renamedLater')(); return span; }).updateName('later').end();
      tracer.startActiveSpan('x'.repeat(1e5), mark('long'));
      const within = (span, fn) => context.with(trace.setSpan(ROOT_CONTEXT, span), fn);
      const remote = (traceId) => trace.wrapSpanContext({ traceId, spanId: '1'.repeat(16), traceFlags: 0 });
      within(remote('A'.repeat(32)), mark('unrecorded'));
      within(remote('0'.repeat(32)), mark('zeros'));
      within(remote('é'.repeat(32)), mark('notHex'));
      tracer.startActiveSpan('outer', () => within({}, mark('notASpan')));
      within(Object.freeze(tracer.startSpan('frozen')), mark('frozen'));
      for (let i = 0; i < 5000; i++) tracer.startActiveSpan('name ' + i, () => {});
      tracer.startActiveSpan('one too many', mark('overflow'));`);
    expect(found).toEqual({
      ...{ renamedInside: 'inside', renamedLater: 'later', long: `${'x'.repeat(199)}…`, frozen: 'frozen' },
      ...{
        unrecorded: '(not recorded)',
        zeros: 'none',
        notHex: 'none',
        notASpan: 'none',
        overflow: '(other)',
      },
    });
  });

  test('a span that only queues a job has its last name too', async () => {
    const { data } = await sampled(
      `${SDK}
      const tracer = register();
      const hash = require('node:util').promisify(require('node:crypto').pbkdf2);
      for (let i = 0; i < 50; i++)
        await tracer.startActiveSpan('early', async (span) => {
          await (i % 2 ? hash('a', 'b', 100, 8, 'sha1') : require('node:fs/promises').stat('.'));
          span.updateName('late').end();
        });`,
      { env },
      '{ rate: 100, traces: true }',
    );
    const [{ pool, spans }] = data.streams;
    const names = Array.from(pool!.rows.span!.filter(Boolean), (row) => spanNameAt(spans!, row));
    expect(new Set(names)).toEqual(new Set(['late']));
  });

  test("the export of a batch is not the work of the request that set the SDK's timer", async () => {
    const found = await marks(`
      await new Promise((resolve) => {
        const exporter = { export: (_, done) => (mark('exporting')(), done({ code: 0 }), resolve()) };
        const tracer = register({ spanProcessors: [new sdk.BatchSpanProcessor(exporter, { scheduledDelayMillis: 1 })] });
        tracer.startActiveSpan('request', (span) => span.end());
        setTimeout(() => {}, 100);
      });`);
    expect(found).toEqual({ exporting: 'none' });
  });

  test('a context manager that replaces another is followed', async () => {
    const found = await marks(`
      register();
      context.disable(); trace.disable();
      const tracer = register();
      await null;
      tracer.startActiveSpan('second', mark('work'));`);
    expect(found).toEqual({ work: 'second' });
  });

  test('OpenTelemetry is as it was once sampling stops, and no hooks run until it is registered', async () => {
    await runProgram(
      `const hasHooks = ${HAS_HOOKS};
      const symbols = () => Object.getOwnPropertySymbols(globalThis);
      const before = symbols();
      let sampler = startSampling(${TRACES});
      assert(!(await hasHooks()));
      sampler.stop();
      assert.deepStrictEqual(symbols(), before);
      ${SDK}
      register();
      const manager = globalThis[Symbol.for('opentelemetry.js.api.1')].context;
      const keys = Reflect.ownKeys(manager);
      sampler = startSampling(${TRACES});
      assert.strictEqual(context.with(ROOT_CONTEXT, function (a, b) { return this.n + a + b; }, { n: 1 }, 2, 3), 6);
      assert.notDeepStrictEqual(Reflect.ownKeys(manager), keys);
      sampler.stop();
      assert.deepStrictEqual(Reflect.ownKeys(manager), keys);`,
      { env },
    );
  });

  test('we hold no span that the program has dropped', async () => {
    const { stdout } = await sampled(
      `${SDK}
      const tracer = register();
      const refs = [];
      for (let i = 0; i < 2000; i++)
        await tracer.startActiveSpan('s', async (span) => { await null; spin(0.05); refs.push(new WeakRef(span)); span.end(); });
      await sleep(1); gc(); await sleep(1); gc();
      console.log(String(refs.filter((ref) => ref.deref()).length));`,
      { env, flags: ['--expose-gc'] },
      TRACES,
    );
    expect(Number(stdout)).toBeLessThan(10);
  });

  test('each file of a continuous recording has the span that runs across them', async () => {
    const { folder } = await runProgram(
      `${SDK}
      const tracer = register();
      const sampler = require(${JSON.stringify(indexPath)}).startContinuous({ folder: 'out', rotate: '1s', traces: true });
      tracer.startActiveSpan('long', function across() { spin(1200); });
      sampler.stop();`,
      { env },
    );
    const files = readdirSync(join(folder, 'out')).filter((name) => name.endsWith('.prof'));
    const found = files.map((name) => spansByMark(loadProfileData([join(folder, 'out', name)])).across);
    expect(found.filter(Boolean).length).toBeGreaterThan(1);
    expect(new Set(found.filter(Boolean))).toEqual(new Set(['long']));
  });
});

test.each([
  ['inspector', 'only the native engine'],
  ...(platformHasAddon ? [['native', "must register OpenTelemetry's SDK"]] : []),
])('a profile of the %s engine says why it has no spans', async (engine, reason) => {
  const { data } = await sampled('spin(20)', { env: { PROFILER_ENGINE: engine } }, TRACES);
  const { notices } = ask(new Reader(data), 'status', {});
  expect(notices.find(({ code }) => code === 'no-spans')?.message).toContain(reason);
});
