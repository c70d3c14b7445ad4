// Writing the HTML report of a long recording of the compiler, and using it in Chromium.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium } from '../../lib/chromium.mjs';
import { row, show, TABLES, target } from '../figures.mjs';
import { ensureCompilerProfile } from '../inputs/inputs.mjs';
import { runCommand } from '../launch.mjs';
import { medianOf, perRound } from '../numbers.mjs';
import { stepsOfVisit } from '../page-timing.mjs';
import { attempt, inRandomOrder } from '../rounds.mjs';

const ROUNDS = 2;

export async function* measure(context) {
  const [profile, page] = [await ensureCompilerProfile(context), join(context.folder, 'page.html')];
  const commands = { report: ['report', profile], html: ['html', profile, '-o', page] };
  for (let round = 0; round < (context.isQuick ? 1 : ROUNDS); round++) {
    const { report, html } = await inRandomOrder(Object.keys(commands), (name) =>
      runCommand(context, commands[name]),
    );
    const samples = /([\d,]+) samples/.exec(report?.stdout)?.[1];
    yield { samples, reportMs: report?.wallMs, htmlMs: html?.wallMs, pageMb: statSync(page).size / 1e6 };
  }

  const browser = await launchChromium();
  try {
    for (const [step, take] of await stepsOfVisit(browser, page))
      yield { step, ...(await attempt(step, take)) };
  } finally {
    await browser.close();
  }
}

export function report(records) {
  const of = (key) => medianOf(records, (record) => record[key]);
  const steps = records.filter(({ step, ms }) => step && ms);
  const line = (title, ms, longestTask) =>
    row(TABLES.page, title, { Time: show(ms / 1000, ' s'), "The page's longest task": longestTask });
  const longestTasks = perRound(steps, (step) => step.longestTaskMs);
  const isWhole = steps.length > 0 && steps.length === records.filter(({ step }) => step).length;
  return {
    rows: [
      line(`\`report\` on ${records[0].samples} samples`, of('reportMs')),
      line(`Writing their page, of ${show(of('pageMb'), ' MB')}`, of('htmlMs')),
      ...steps.map(({ step, ms, longestTaskMs }) =>
        line(step, ms, longestTaskMs > 0 ? show(Math.round(longestTaskMs), ' ms') : 'Under 50 ms'),
      ),
    ],
    targets: [
      target('Writing the page, over `report`', of('htmlMs') / of('reportMs'), 2),
      target(
        "The page's longest task, or 50 ms if none is longer",
        isWhole ? Math.max(50, ...longestTasks) : NaN,
        100,
        ' ms',
      ),
    ],
  };
}
