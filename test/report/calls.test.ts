import { describe, expect, test } from 'vitest';
import type { CallsOptions } from '../../src/analysis/calls/summary';
import { span } from '../../src/base/numbers';
import { widthOf } from '../../src/base/printable';
import { callsJson } from '../../src/json/documents';
import { quantilePhrase } from '../../src/phrases/calls';
import type { ProfileData } from '../../src/profile/model';
import { callsText } from '../../src/report/calls';
import { jsonLines } from '../../src/report/json';
import { Reader } from '../../src/query/reader';
import { MarkdownLayout } from '../../src/report/markdown-layout';
import { Terminal } from '../../src/report/terminal';
import { TerminalLayout } from '../../src/report/terminal-layout';
import { briefReport } from '../../src/report/text';
import {
  drawCalls,
  durationsOf,
  type ScriptedCall,
  serviceScript,
  type Step,
  withDurations,
} from '../support/drawn-calls';
import { jsonReport, markdownReport, textReport } from '../support/printed';

const terminal = (columns = 200) => new Terminal({}, { COLUMNS: String(columns) }, '/srv');
const text = (data: ProfileData, options: CallsOptions = {}, columns?: number) =>
  callsText(new Reader(data), options, new TerminalLayout(terminal(columns)), ['my app.prof']);
const service = drawCalls(serviceScript());
const quick = Array.from({ length: 9999 }, (_, index) => 100 + (index % 50));

test.each([
  [0.000042, '42.0 ns'],
  [0.5, '500 µs'],
  [0.9996, '1.00 ms'],
  [41.26, '41.3 ms'],
  [2500, '2.50 s'],
])('%d ms reads %s', (ms, expected) => expect(span(ms)).toBe(expected));

test("a quantile's ends are rounded outward, or left open", () => {
  const quantile = { quantile: 0.5, ms: 12.34, approximate: true };
  expect(quantilePhrase({ ...quantile, intervalMs: [12.29, 12.41] })).toBe('12.3 ms (12.2–12.5)');
  expect(quantilePhrase({ ...quantile, intervalMs: [12.3, null] })).toBe('12.3 ms (12.3–?)');
});

describe('profiler calls', () => {
  test.each(
    [40, 80, 120].flatMap((columns) => (['linear', 'log'] as const).map((scale) => ({ columns, scale }))),
  )('shows one outlier in 10,000 calls in $columns columns on a $scale scale', ({ columns, scale }) => {
    const lines = text(
      withDurations({ durations: [durationsOf('f', [...quick, 90_000])] }),
      { scale },
      columns,
    ).split('\n');
    const axis = lines.findIndex((line) => line.includes('└'));
    const last = lines[axis].indexOf('┘');
    expect(lines[axis - 1][last]).toMatch(/[▁-█]/);
    expect(lines[axis + 1].indexOf('^')).toBe(last);
    expect(lines.filter((line) => widthOf(line) > columns && !line.includes('npx'))).toEqual([]);
  });

  test('lays a later capture over the first, and lists each', () => {
    const first = { startedAt: 0, durations: [durationsOf('f', quick)] };
    const report = text(
      withDurations(first, { startedAt: 60_000, durations: [durationsOf('f', [5000, 9000])] }),
    );
    expect(report).toMatch(/│█ +2 +2\n +└/);
    expect(report).toMatch(
      /^9,999 .* 1: 1\.0 s from 1970-01-01 00:00:00 UTC\n +2 .* 2: 1\.0 s from 1970-01-01 00:01:00 UTC$/m,
    );
  });

  test('gives commands that can be pasted', () => {
    expect(text(service)).toContain(
      "  npx --no -- profiler report 'my app.prof' --call 'GET /orders/:id' --duration 20ms..\n",
    );
    expect(text(service)).toContain("--until 'GET /orders/:id>20ms'");
  });

  test('says when waits were clocked for only some calls', () => {
    const sentence = 'estimates from 5 calls, picked at random';
    expect(text(drawCalls(serviceScript(5).map((call) => ({ ...call, weight: 4 }))), {}, 400)).toContain(
      sentence,
    );
    expect(text(drawCalls(serviceScript(5)))).not.toContain('by lot');
  });
});

describe('other reports', () => {
  test('mention tracked names briefly', () => {
    const line = 'Tracked GET /orders/:id: 384 calls, median 1.00 ms, longest 41.0 ms.';
    expect(briefReport(service, terminal())).toContain(line);
    expect(textReport(service, {}, terminal())).toContain(line);
  });

  test('lead with the comparison under --duration, and leave out the sites of calls that were only stuck', () => {
    const report = textReport(service, { duration: '20ms..' }, terminal());
    expect(report).toContain('The slow calls spend 95% of their running time in order, the others 0%.');
    expect(report).toContain('4 mostly ran, 4 mostly waited behind other work');
    expect(/\w+\.js:\d+/.exec(report)?.[0]).toBe('order.js:4');
    expect(report).not.toContain('health.js:2');
  });

  test('blame neither the run nor an await for calls that were held up', () => {
    const report = textReport(service, { duration: '20ms..', call: ['GET /health'] }, terminal());
    expect(report).toContain('They were held up');
    expect(report).not.toMatch(/limited by|a single wait/);
  });

  test('judge a pattern of waiting by all the slow calls, and not by those with a sample', () => {
    const script = [1, 1, 1, 1, 50, 50, 50].map((ms, index): ScriptedCall => ({
      name: 'f',
      at: 100 * index,
      steps: [...(index === 6 ? [['run', 'f:1', 1] as Step] : []), ['wait', 'await f:2', ms]],
    }));
    const report = textReport(drawCalls(script), { duration: '20ms..' }, terminal());
    expect(report).toContain('1 sample from 1 call');
    expect(report).not.toContain('not a pattern');
  });

  test('do not give a request that never ended the name of its target', () => {
    const script = serviceScript().map((call) =>
      call.name === 'GET /health' ? call : { ...call, name: 'http' },
    );
    const report = textReport(
      drawCalls(script),
      { duration: '20ms..', call: ['GET /health'] },
      terminal(400),
    );
    expect(report).toContain('That work was in: requests that had not ended');
  });

  test('restrict a view', () => {
    const report = textReport(
      service,
      { duration: '20ms..', call: ['GET /orders/:id'], by: 'function' },
      terminal(),
    );
    expect(report).toMatch(/^54% .* parse /m);
    expect(report).not.toContain('send');
  });

  test('explain a range that holds no call', () => {
    expect(textReport(service, { duration: '1s..' }, terminal())).toContain('No such call');
  });

  test('have the comparison in JSON only when calls are chosen, and in each group', () => {
    const json = (options: object) => JSON.parse(jsonReport(service, options)) as object;
    const calls = { chosen: { calls: 8 } };
    expect(json({})).not.toHaveProperty('calls');
    expect(json({ duration: '20ms..', split: 'thread' })).toMatchObject({
      samples: 168,
      calls,
      groups: [{ calls }],
    });
  });
});

test('a hostile name stays text', () => {
  const name = '\x1b[2J\n<img src=x> `|\x9b';
  const data = drawCalls(serviceScript(10).map((call) => ({ ...call, name })));
  const markdown = [
    callsText(new Reader(data), {}, new MarkdownLayout(terminal()), ['a.prof']),
    markdownReport(data, { duration: '20ms..' }, terminal()),
  ];
  const json = [...jsonLines(callsJson(new Reader(data), {}))].join('');
  const plain = [
    text(data),
    textReport(data, { duration: '20ms..' }, terminal()),
    briefReport(data, terminal()).join('\n'),
  ];
  for (const report of [...markdown, ...plain, json])
    expect(report.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  for (const report of markdown) expect(report.replace(/`` .*? ``/g, '')).not.toMatch(/(?<!\\)<img/);
  expect(JSON.parse(json)).toMatchObject({ names: [{ name }] });
});
