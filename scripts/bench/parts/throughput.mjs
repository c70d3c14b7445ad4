// Requests a second and p99 of a saturated service, plain and under each profiler.
import { each, row, show, TABLES, target } from '../figures.mjs';
import { MEMORY_PROFILERS, switchesFor, TIME_PROFILERS } from '../launch.mjs';
import { estimateOf, mean, medianOf, percentOver, perRound } from '../numbers.mjs';
import { roundTimer } from '../rounds.mjs';
import { compareServices } from '../turns.mjs';

const PROFILERS = [...TIME_PROFILERS, ...MEMORY_PROFILERS];
/** Every ratio depends on the plain service, so a round has two. */
const PLAIN = ['plain', 'plain again'];
const TURNS = 10;
const WANTED_MARGIN_PERCENT = 1.5;
/** Room for a last round that is slower than the one before it. */
const SPARE_SECONDS = 15;

const plainOf = (round, key) => mean(perRound(PLAIN, (name) => round[name]?.[key]));
const changeOf = (records, name, key) =>
  estimateOf(records, (round) => percentOver(round[name]?.[key], plainOf(round, key)));
const widestMargin = (records) =>
  Math.max(...perRound(PROFILERS, (name) => changeOf(records, name, 'perSecond').margin));

export async function* measure(context) {
  const records = [];
  const hasTime = roundTimer({ ...context, seconds: context.mostSeconds - SPARE_SECONDS });
  while (hasTime()) {
    const services = {
      ...each(PLAIN, () => switchesFor(context, 'plain')),
      ...each(PROFILERS, (name) => switchesFor(context, name)),
    };
    const [round] = await compareServices(context, services, { turns: TURNS });
    records.push(round);
    yield round;
    if (process.uptime() > context.seconds && widestMargin(records) <= WANTED_MARGIN_PERCENT) return;
  }
}

export function report(records) {
  const level = (name, key) =>
    estimateOf(records, (round) => (name === 'plain' ? plainOf(round, key) : round[name]?.[key])).mean;
  const change = (name, key) => (name === 'plain' ? undefined : show(changeOf(records, name, key), '%'));
  const line = (name) =>
    row(TABLES.throughput, name, {
      'Requests a second': show(level(name, 'perSecond')),
      Change: change(name, 'perSecond'),
      p99: show(level(name, 'p99Ms'), ' ms'),
      'Change in p99': change(name, 'p99Ms'),
    });
  const twins = estimateOf(records, (round) => percentOver(...PLAIN.map((name) => round[name]?.perSecond)));
  const busy = medianOf(records, (round) => (round.plain?.cpuMicros * round.plain?.perSecond) / 1e4);
  return {
    rows: ['plain', ...PROFILERS].map(line),
    targets: [
      target(
        'The widest interval of a change in requests a second',
        widestMargin(records),
        WANTED_MARGIN_PERCENT,
        '%',
      ),
    ],
    details: [
      `throughput: ${records.length} rounds; the two plain services differ by ${show(twins, '%')}; plain keeps its core ${show(busy, '%')} busy`,
    ],
  };
}
