import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import type { BriefDiffJson, BriefDoctorJson, BriefReportJson, ReportJson } from '../../src/index';
import { briefReportJson } from '../../src/json/brief-report';
import { fitted } from '../../src/json/fitting';
import { Reader } from '../../src/query/reader';
import { commandsOn } from './commands';
import { listsIn, listsOver } from './lists';

const MOST_BYTES = 4096;

const commands = commandsOn();
// Each of these characters takes several bytes in JSON.
const longWinded = commandsOn('\u0007漢"😀'.repeat(50));
type Name = keyof typeof commands;

const briefOf = <Json>(name: Name, of = commands) => JSON.parse(of[name]({ brief: true })) as Json;

describe.for(Object.keys(commands) as Name[])('%s', (name) => {
  test('fits in 4 KB with entries to spare, however long the texts are', () => {
    for (const text of [commands, longWinded].map((one) => one[name]({ brief: true }))) {
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(MOST_BYTES);
      const lists = listsIn(JSON.parse(text)).filter(({ path }) => !path.endsWith('notices'));
      expect(lists.some(({ length }) => length > 0)).toBe(true);
    }
  });

  test('keeps to --top', () => {
    expect(listsOver(1, JSON.parse(commands[name]({ brief: true, top: 1 })))).toEqual([]);
  });
});

test('a report has the first finding and leak of the whole JSON, and every notice that matters', () => {
  const [brief, whole] = [briefOf<BriefReportJson>('report'), JSON.parse(commands.report({})) as ReportJson];
  const { file, line, column, fraction } = whole.findings[0].site;
  expect(brief.findings[0].site).toMatchObject({ file, line, column, fraction: expect.closeTo(fraction, 3) });
  expect(brief.leaks![0].site).toEqual(whole.leaks![0].site);
  expect(brief.leaks!.length + brief.omitted!.leaks!).toBe(whole.leaks!.length);
  const codes = (notices: ReportJson['notices']) => [...new Set(notices.map(({ code }) => code))];
  expect(brief.notices).not.toEqual([]);
  expect(codes(brief.notices)).toEqual(codes(whole.notices.filter(({ minor }) => !minor)));
  expect(Object.keys(brief.omittedNotices!)).toEqual(
    expect.arrayContaining(codes(whole.notices.filter(({ minor }) => minor))),
  );
});

test('a report names no finding for calls that only waited', () => {
  const reader = new Reader(loadProfileData([join(__dirname, '../golden/fixtures/before.prof')]));
  expect(briefReportJson(reader, { call: ['report'], duration: '100ms..' })).toMatchObject({
    worthShowing: 0,
    findings: [],
    calls: { mostlyWaited: true, chosen: { waiting: { awaits: [{ site: { line: 28 } }] } } },
  });
});

test('a report of a conditional capture says that it is one', () => {
  const reader = new Reader(loadProfileData([join(__dirname, '../golden/fixtures/until.prof')]));
  expect(briefReportJson(reader, {}).calls!.until).toHaveLength(1);
});

test('the groups that fit are those with the most samples, and --top leaves them and the warnings', () => {
  const groups = [1, 9, 2, 8, 7, 6, 5].map((samples) => ({ samples }));
  const notices = ['a', 'b'].map((code) => ({ code, message: '' }));
  expect(fitted({ groups, notices }, 1)).toEqual({
    groups: groups.filter(({ samples }) => samples > 2),
    notices,
    omitted: { groups: 2 },
  });
});

test('a report has the view that was asked for', () => {
  expect(briefOf<BriefReportJson>('report --by type').types![0].type).toMatch(/^Type/);
});

test("a diff starts with its verdict and its gate's", () => {
  const { summary, gate } = briefOf<BriefDiffJson>('compare');
  expect(summary).toMatch(/^Slower: .* Gate failed: /);
  expect(gate!.regressions[0]).toMatchObject({ change: 'slower', after: { file: expect.any(String) } });
});

test('the doctor lists only faults, worst first', () => {
  const { checks } = briefOf<BriefDoctorJson>('doctor');
  expect(checks.map(({ name }) => name)).toEqual(['attach', 'timing', 'memory']);
});

test('a long path keeps its end, and any other text its start', () => {
  const { site } = briefOf<BriefReportJson>('report', longWinded).leaks![0];
  expect(site).toMatchObject({
    file: expect.stringMatching(/^….*\/leak\d\.js$/s),
    function: expect.stringMatching(/^leak\d.*…$/s),
  });
});

test('numbers lose only digits after the point', () => {
  const numbers = { time: 1_700_000_000_123.4, ms: 1234.56, fraction: 0.000123456 };
  expect(fitted(numbers)).toEqual({ time: 1_700_000_000_123, ms: 1235, fraction: 0.0001235 });
});

test('a flood of notices still leaves every code', () => {
  const codes = Array.from({ length: 60 }, (_, index) => `code-of-notice-${index}`);
  const brief = fitted({ notices: codes.map((code) => ({ code, message: 'long '.repeat(999) })) });
  expect(JSON.stringify(brief).length).toBeLessThan(MOST_BYTES);
  expect([...brief.notices.map(({ code }) => code), ...Object.keys(brief.omittedNotices!)]).toEqual(codes);
});
