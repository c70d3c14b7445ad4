// Lays the saved results out as Markdown: the tables for users, and the project's own targets apart from them.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../lib/project.mjs';
import { TABLES } from './figures.mjs';
import { PLAN } from './plan.mjs';
import { savedResults } from './results.mjs';

const DOCS = join(root, 'docs/internals/benchmarks.md');
const BETWEEN_MARKERS = /(?<=<!-- results -->\n).*(?=<!-- end of results -->)/s;

const markdownTable = (header, rows) =>
  [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function section(heading, rows) {
  const isFilled = (name) => rows.some(({ cells }) => cells[name]);
  const columns = [...new Set(rows.flatMap(({ cells }) => Object.keys(cells)))].filter(isFilled);
  const lines = rows.map(({ title, cells }) => [title, ...columns.map((name) => cells[name] ?? '')]);
  return `### ${heading}\n\n${markdownTable(['', ...columns], lines)}`;
}

async function reportOf(part, results) {
  const { report } = await import(`./parts/${part}.mjs`);
  try {
    return results && report(results.records);
  } catch (error) {
    console.error(`The results of ${part} cannot be shown: ${error.stack}`);
    return undefined;
  }
}

export async function summarize(folder) {
  const [rows, targets, details, missing, places] = [[], [], [], [], new Set()];
  for (const part of Object.keys(PLAN)) {
    const results = savedResults(folder, part);
    const report = await reportOf(part, results);
    if (!report) missing.push(part);
    else places.add(`Official Node ${results.node} on ${results.machine}, at commit ${results.commit}.`);
    rows.push(...(report?.rows ?? []).filter(({ cells }) => Object.values(cells).some(Boolean)));
    targets.push(...(report?.targets ?? []));
    details.push(...(report?.details ?? []));
  }
  if (places.size === 0) throw new Error(`there are no results in ${folder}`);

  const sections = Object.values(TABLES)
    .map((heading) => [heading, rows.filter(({ table }) => table === heading)])
    .filter(([, own]) => own.length > 0)
    .map(([heading, own]) => section(heading, own));
  const verdicts = markdownTable(
    ['Target', 'Measured', 'At most', ''],
    targets.map(({ title, measured, limit, verdict }) => [title, measured, limit, verdict]),
  );
  return {
    tables: [[...places].join(' '), ...sections].join('\n\n'),
    targets: [verdicts, '', ...details.map((line) => `- ${line}`)].join('\n'),
    missing,
  };
}

export async function writeIntoDocs(tables) {
  const { format, resolveConfig } = await import('prettier');
  const page = readFileSync(DOCS, 'utf8');
  if (!BETWEEN_MARKERS.test(page)) throw new Error(`${DOCS} has lost the markers around its results`);
  const filled = page.replace(BETWEEN_MARKERS, () => `\n${tables}\n\n`);
  writeFileSync(DOCS, await format(filled, { ...(await resolveConfig(DOCS)), filepath: DOCS }));
  console.error(`Wrote the results into ${DOCS}`);
}
