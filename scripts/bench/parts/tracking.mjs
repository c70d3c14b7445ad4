// What tracking, labels and counting add to a request: on a bare route, and on one that also computes.
import { each, row, show, TABLES, target } from '../figures.mjs';
import { switchesFor } from '../launch.mjs';
import { estimateOf, median, percentOver } from '../numbers.mjs';
import compute from '../programs/compute.cjs';
import { roundTimer } from '../rounds.mjs';
import { compareServices } from '../turns.mjs';

const WORK_MICROS = 200;
const TURNS = 6;
const HTTP = { PROFILER_TRACK: 'http' };
const MODES = {
  sampled: { title: 'Sampling', settings: {} },
  tracked: { title: '`--track http`', settings: HTTP },
  labelled: { title: 'Sampling with two labels', settings: { BENCH_LABELS: '1' } },
  until: { title: '`--track http --until`', settings: { ...HTTP, PROFILER_UNTIL: 'http>100s' } },
  counted: { title: 'Counting calls', settings: { PROFILER_COUNTS: '1' } },
};

/** A fixed amount of computing, since a loop on the clock would hide the time that a profiler takes from it. */
function stepsFor(micros) {
  const STEPS = 1000;
  const timings = Array.from({ length: 41 }, () => {
    const before = process.threadCpuUsage();
    compute(STEPS);
    const { user, system } = process.threadCpuUsage(before);
    return user + system;
  });
  return Math.round((micros * STEPS) / median(timings));
}

export async function* measure(context) {
  let steps = stepsFor(WORK_MICROS);
  const hasTime = roundTimer(context);
  for (let round = 0; hasTime(); round++) {
    // After three rounds of every mode, the time that is left goes to the main comparison.
    const modes = round < 3 ? Object.keys(MODES) : ['sampled', 'tracked'];
    const services = {
      plain: switchesFor(context, 'plain'),
      ...each(modes, (mode) => switchesFor(context, 'ours', MODES[mode].settings)),
      ...(context.baseline && { baseline: switchesFor(context, 'baseline', HTTP) }),
    };
    const [bare, working] = await compareServices(context, services, { works: [0, steps], turns: TURNS });
    yield { bare, working };
    // A step takes a little longer in the service than it did here.
    const workMicros = working.plain?.cpuMicros - bare.plain?.cpuMicros;
    if (workMicros > 0) steps = Math.round((steps * WORK_MICROS) / workMicros);
  }
}

export function report(records) {
  const over = (route, figureOf) =>
    estimateOf(records, (record) => figureOf((name) => record[route][name]?.cpuMicros));
  const micros = (route, mode) => over(route, (cpu) => cpu(mode) - cpu('plain'));
  const percent = (route, mode, base = 'plain') => over(route, (cpu) => percentOver(cpu(mode), cpu(base)));
  const line = (title, cellOf) =>
    row(TABLES.tracking, title, {
      'Bare route': cellOf('bare'),
      [`With ${WORK_MICROS} µs of work`]: cellOf('working'),
    });
  const added = (route, mode) => {
    const amount = show(micros(route, mode), ' µs');
    return amount && `${amount} (${show(percent(route, mode).mean, '%')})`;
  };
  const overBaseline = over(
    'bare',
    (cpu) => (cpu('tracked') - cpu('plain')) / (cpu('baseline') - cpu('plain')),
  );
  return {
    rows: [
      line('CPU a request, plain', (route) => show(over(route, (cpu) => cpu('plain')).mean, ' µs')),
      ...Object.entries(MODES).map(([mode, { title }]) =>
        line(`${title} adds`, (route) => added(route, mode)),
      ),
    ],
    targets: [
      target('`--track http`, a request, sampling included, over the baseline', overBaseline, 1 / 3),
      target(
        `\`--track http\`, sampling included, with ${WORK_MICROS} µs of work`,
        percent('working', 'tracked'),
        5,
        '%',
      ),
    ],
    details: [
      `tracking: ${records.length} rounds; the baseline adds ${show(micros('bare', 'baseline'), ' µs')}; over sampling alone, tracking adds ${show(percent('working', 'tracked', 'sampled'), '%')} to the route that works`,
    ],
  };
}
