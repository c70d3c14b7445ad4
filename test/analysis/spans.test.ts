import fc from 'fast-check';
import { Profile as Pprof } from 'pprof-format';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Exported } from '../../src/formats/export/exported';
import { pprofBytes } from '../../src/formats/export/pprof';
import { RecordType } from '../../src/profile/records';
import { ask } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';
import { ByteWriter } from '../../src/wire/byte-writer';
import { runCli, succeeded } from '../support/children';
import { draw, drawnIds, drawnTraceId, drawSamples, drawStream, fileOf, read } from '../support/drawn';
import { drawMemory } from '../support/drawn-memory';
import { tempFolder } from '../support/folders';

const SERVICE = `
  main:1 > cart:2 x50 {tenant=a,@a1=GET /cart}
  main:1 > price:3 x30 {@a2=price}
  main:1 > cart:2 x15 {@b1=GET /cart}
  main:1 > sweep:4 x5
  - x100 idle`;
const service = () => new Reader(draw(SERVICE, { traces: true }));
const [A, B] = ['a', 'b'].map(drawnTraceId);
const messagesOf = (reader: Reader, options: object) =>
  ask(reader, 'report', options).inputNotices.map(({ message }) => message);

test('spans are grouped by name, and traces by id with their largest span', () => {
  expect(ask(service(), 'spans', {}).map(({ name, total }) => [name, total.hits, total.fraction])).toEqual([
    ['GET /cart', 65, 0.65],
    ['price', 30, 0.3],
    [null, 5, 0.05],
  ]);
  expect(ask(service(), 'traces', {}).map(({ traceId, span, total }) => [traceId, span, total.hits])).toEqual(
    [
      [A, 'GET /cart', 80],
      [B, 'GET /cart', 15],
    ],
  );
  expect(ask(service(), 'labels', {}).map(({ value, total }) => [value, total.hits])).toEqual([
    ['a', 50],
    [null, 50],
  ]);
});

test('the filters keep what a plain count of the samples keeps', () => {
  const [trace, name] = [fc.constantFrom(...'abc'), fc.constantFrom('x', 'y', 'z')];
  const sample = fc.record({
    trace,
    name,
    id: fc.nat(9),
    label: fc.boolean(),
    hits: fc.integer({ min: 1, max: 9 }),
  });
  const property = fc.property(fc.array(sample, { minLength: 1 }), trace, name, (samples, wanted, span) => {
    const lines = samples.map(
      (one) => `f:1 x${one.hits} {${one.label ? 'k=v,' : ''}@${one.trace}${one.id}=${one.name}}`,
    );
    const reader = new Reader(draw(['f:1 x7', ...lines].join('\n')));
    const kept = (options: object) => ask(reader, 'status', options).overview.samples;
    const counted = (keeps: (one: (typeof samples)[number]) => boolean) =>
      samples.filter(keeps).reduce((sum, { hits }) => sum + hits, 0);
    const byTrace = { trace: [drawnTraceId(wanted)] };
    expect(kept(byTrace)).toBe(counted((one) => one.trace === wanted));
    expect(kept({ span: [span] })).toBe(counted((one) => one.name === span));
    expect(kept({ ...byTrace, span: [span], label: ['k=v'] })).toBe(
      counted((one) => one.trace === wanted && one.name === span && one.label),
    );
  });
  fc.assert(property, { seed: 19, numRuns: 40 });
});

test.each([A.toUpperCase(), A.replace(/^0+/, ''), `00-${A}-00f067aa0ba902b7-01`])(
  '%s names the trace',
  (id) => {
    expect(ask(service(), 'status', { trace: [id] }).overview.samples).toBe(80);
  },
);

test('a filter that matches nothing says why', () => {
  expect(() => ask(service(), 'status', { trace: ['cart'] })).toThrow('32 hexadecimal digits');
  expect(messagesOf(service(), { trace: [drawnTraceId('c')] })).toEqual([
    expect.stringContaining('too briefly'),
  ]);
  expect(messagesOf(service(), { span: ['GET'] })).toEqual([
    expect.stringContaining('"GET /cart", "price".'),
  ]);
  expect(messagesOf(new Reader(draw('f:1 x9')), { trace: [A] })).toEqual([
    expect.stringContaining('--traces'),
  ]);
});

test('samples that could not tell their span widen the intervals', () => {
  const reader = new Reader(
    read(fileOf(drawStream('f:1 x1000 {@a1=x}'), drawStream('f:1 x1000', { pid: 11 }))),
  );
  const row = ask(reader, 'spans', {}).find(({ name }) => name === 'x')!;
  expect([row.total.fraction, row.total.interval[1]]).toEqual([0.5, 1]);
});

test('bytes are divided by span', () => {
  const allocations = [
    { stack: 'cart:1', times: 30, labels: '@a1=x' },
    { stack: 'list:1', times: 10, labels: '@b1=y' },
  ];
  const reader = new Reader(read(fileOf(drawMemory({ allocations }))));
  expect(ask(reader, 'spans', { metric: 'allocated' }).map(({ total }) => total.fraction)).toEqual([
    expect.closeTo(0.75),
    expect.closeTo(0.25),
  ]);
  expect(ask(reader, 'memory', { trace: [B] }).allocators.map(({ site }) => site.function)).toEqual(['list']);
});

test('a span that is renamed in one part has its last name in all, before and after', () => {
  const parts = ['f:1 x5 {@a1=GET}\n f:1 x3 {@a2=GET}', 'f:1 x2 {@a1=GET}', 'f:1 x1', 'f:1 x4 {@a1=GET}'].map(
    (drawing, part) => drawSamples(drawing, { series: 's', part }).writer,
  );
  const renaming = (name: string) => new ByteWriter().bytes(drawnIds('a1')).text(name).take();
  parts[1].copy(RecordType.spanRenamed, renaming('GET /'));
  parts[2].copy(RecordType.spanRenamed, renaming('GET /cart'));
  const rows = ask(new Reader(read(fileOf(...parts.reverse()))), 'spans', {});
  expect(rows.map(({ name, total }) => [name, total.hits])).toEqual([
    ['GET /cart', 11],
    ['GET', 3],
    [null, 1],
  ]);
});

test('a trace with few samples is not told to run for longer', () => {
  const advice = (filter: object) =>
    ask(service(), 'status', filter).notices.find(({ code }) => code === 'few-samples')?.message;
  expect(advice({ trace: [A] })).toContain('with --span');
  expect(advice({ span: ['price'] })).toContain('run this load');
});

test('a filter by name says when spans past the limit may belong in it', () => {
  const reader = new Reader(draw('f:1 x5 {@a1=x}\n f:1 x3 {@b1=(other)}'));
  const warns = (filter: object) => messagesOf(reader, filter).some((text) => text.includes('may belong'));
  const filters = [{ span: ['x'] }, { span: ['(other)'] }, { span: ['x'], trace: [A] }, { trace: [B] }];
  expect(filters.map(warns)).toEqual([true, false, false, false]);
});

test.each([
  ['an undefined name', new ByteWriter().uint(0).uint(9).bytes(drawnIds('a1')), 'span name 9'],
  ['an undefined label set', new ByteWriter().uint(9).uint(1).bytes(drawnIds('a1')), 'label set 9'],
  ['ids that are cut short', new ByteWriter().uint(0).uint(1).uint(0), 'damaged'],
])('a span with %s is refused', (_, body, message) => {
  const { writer } = drawSamples('f:1 x1 {@a1=x}', {});
  writer.copy(RecordType.span, body.take());
  expect(() => read(fileOf(writer))).toThrow(message);
});

test('pprof carries the ids of recorded spans as labels', () => {
  const data = draw('f:1 x5 {tenant=a,@a1=GET}\n f:1 x3 {@b1=(not recorded)}');
  const { sample, stringTable } = Pprof.decode(
    gunzipSync(pprofBytes(new Exported(data, 'wall', () => true))),
  );
  const text = (index: number | bigint) => stringTable.strings[Number(index)];
  expect(
    sample.map(({ label }) => Object.fromEntries(label.map(({ key, str }) => [text(key), text(str)]))),
  ).toEqual([{ tenant: 'a', trace_id: A, span_id: '0000000000000001', span_name: 'GET' }, {}]);
});

test('the commands list spans and traces, and print their names as text', async () => {
  const cwd = tempFolder({
    'a.prof': fileOf(drawStream(`${SERVICE}\n f:1 x1 {@c1=\x1b[2Jx}`, { traces: true })),
  });
  const printed = async (...args: string[]) => (await succeeded(runCli([...args, 'a.prof'], { cwd }))).stdout;
  const outputs = await Promise.all([
    printed('report'),
    printed('report', '--by', 'span'),
    printed('report', '--by', 'trace'),
    printed('samples', '--trace', drawnTraceId('c')),
    printed('export', '--format', 'folded', '--span', 'price'),
  ]);
  expect(outputs).toEqual([
    expect.stringContaining('By span: GET /cart 64%, price 30%'),
    expect.stringMatching(/64% .* 65 +GET \/cart/),
    expect.stringMatching(new RegExp(`79% .* 80 +${A} +GET /cart`)),
    expect.stringContaining(`of trace ${drawnTraceId('c')}`),
    expect.stringMatching(/^main [^\n]*;price [^\n]* 30\n$/),
  ]);
  expect(outputs.join()).not.toContain('\x1b');
});
