import { describe, expect, test } from 'vitest';
import type { SampleChoice } from '../../../src/analysis/shares/selection';
import { RecordType } from '../../../src/profile/records';
import { ask } from '../../../src/query/questions';
import { Reader } from '../../../src/query/reader';
import { StreamWriter } from '../../../src/wire/stream-writer';
import { describeStream, draw, drawSamples, fileOf, read } from '../../support/drawn';
import { drawSigns } from '../../support/drawn-signs';

const readerOf = (...streams: StreamWriter[]) => new Reader(read(fileOf(...streams)));
const times = (count: number, lines: string) => `${lines}\n`.repeat(count);
const hitsOf = (reader: Reader, filters: SampleChoice = {}) =>
  Object.fromEntries(ask(reader, 'causes', filters).map(({ cause, total }) => [cause, total.hits]));
const judged = (drawing: string, description?: object) => hitsOf(readerOf(drawSigns(drawing, description)));

describe('a sign becomes a cause', () => {
  const building = 'format:2 x1 native !buildingFormatter';

  test('if a formatter is built on many visits, or for long, but not once', () => {
    expect(judged(times(5, `${building}\nmain:1 x1`))).toEqual({ 'formatter-per-call': 5 });
    expect(judged(times(100, building))).toEqual({ 'formatter-per-call': 100 });
    expect(judged(times(20, `${building}\nformat:2 x1 native\n- x1 own`))).toEqual({});
    expect(judged('format:2 x500 native blocked !buildingFormatter')).toEqual({});
  });

  test('if one thread spends long in a function that V8 refuses, with no flag to blame', () => {
    const refused = (weight: number) =>
      `big:1 x${weight} !refusedByOptimizer\nbig:2 x${weight} !refusedByOptimizer`;
    expect(judged(refused(50))).toEqual({ 'never-optimized': 100 });
    expect(judged(refused(50), { optimizes: false })).toEqual({});
    expect(hitsOf(readerOf(...[1, 2, 3].map((pid) => drawSigns(refused(20), { pid }))))).toEqual({});
  });

  test('for the other lookups of its own site', () => {
    const drawing = times(
      3,
      'get:1 x1 native !sparseArray\nget:1 x1 builtin !lookup\nget:2 x1 builtin !lookup',
    );
    expect(judged(drawing)).toEqual({ 'sparse-array': 6 });
  });

  test('for the other samples of a pattern, unless most of them go forward', () => {
    const matching = (pattern: string, sign: string) => `test:1 > regexp/${pattern} x1 regexp !${sign}`;
    const back = times(3, matching('a', 'backtracking'));
    expect(judged(back + times(7, `${matching('a', 'none')}\n${matching('b', 'none')}`))).toEqual({
      backtracking: 10,
    });
    expect(judged(back + times(7, matching('a', 'matchingForward')))).toEqual({ backtracking: 3 });
  });
});

describe('the sum of a cause', () => {
  const spread = Array.from({ length: 40 }, (_, i) => `f${i}:1 x5 builtin !manyShapes`).join('\n');
  const reader = readerOf(
    drawSigns(`${spread}\nmain:1 > fail:2 x300 native waitingForCpu {a=b} !stackTrace\nmain:2 > work:3 x500`),
  );

  test('has its largest sites, and follows the filters', () => {
    expect(ask(reader, 'causes', { top: 1 })).toMatchObject([
      { cause: 'stack-traces', total: { fraction: 0.3 }, sites: [{ function: 'fail', line: 2 }] },
      { cause: 'many-shapes', total: { fraction: 0.2 }, siteCount: 40, sites: [{ total: { hits: 5 } }] },
    ]);
    expect(hitsOf(reader, { clock: 'cpu' })).toEqual({ 'many-shapes': 200 });
    expect(hitsOf(reader, { label: ['a=b'] })).toEqual({ 'stack-traces': 300 });
    expect(hitsOf(reader, { to: 0.1 })).toEqual({ 'many-shapes': 100 });
    expect(ask(reader, 'causes', { hide: ['fail'] })[0].sites).toMatchObject([{ function: 'main' }]);
  });

  test("leaves out Node's own code, but for the errors that a call into it makes", () => {
    const inNode = 'main:1 > statSync:5@node:fs';
    const calling = readerOf(drawSigns(`${inNode} x9 builtin !manyShapes\n${inNode} x5 native !stackTrace`));
    expect(ask(calling, 'causes', {})).toMatchObject([
      { cause: 'stack-traces', sites: [{ function: 'main' }] },
    ]);
    expect(ask(calling, 'causes', { nodeFrames: true })[0]).toMatchObject({
      cause: 'many-shapes',
      sites: [{ function: 'statSync' }],
    });
  });

  test('gets a remark only if the findings do not show it', () => {
    const { findings, remarks } = ask(reader, 'findings', { top: 2 });
    expect(findings.map(({ why }) => why!.map(({ cause }) => cause))).toEqual([[], ['stack-traces']]);
    expect(findings[0].tiers).toMatchObject({ baseline: 500, turbofan: 0 });
    expect(remarks.filter(({ code }) => code === 'cause')).toMatchObject([
      {
        fraction: 0.2,
        message: expect.stringContaining('at 40 sites, has one cause: objects of many shapes'),
      },
    ]);
  });
});

describe('a file', () => {
  test('without signs says that it has no causes', () => {
    const { views, findings } = ask(new Reader(draw('main:1 > work:2 x100')), 'report', { byCause: true });
    expect(views.causes!.whyEmpty).toMatch(/^This profile has no causes/);
    expect(findings[0]).not.toHaveProperty('why');
  });

  test('may have tiers and signs of a later release', () => {
    const { writer } = drawSamples('main:1 x100', {});
    writer.recordBatches();
    writer.copy(RecordType.signs, Uint8Array.of(0xff, 0x7f, 1, 1));
    const reader = readerOf(writer);
    expect(hitsOf(reader)).toEqual({});
    expect(ask(reader, 'randomSamples', { count: 1 }).samples[0]).not.toHaveProperty('tier');
  });

  test('with signs and no samples is damaged', () => {
    const writer = new StreamWriter(describeStream());
    writer.copy(RecordType.signs, Uint8Array.of(1));
    expect(() => readerOf(writer)).toThrow(/signs come before any sample/);
  });
});
