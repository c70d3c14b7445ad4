// What `--traces` adds to a request, in a service that runs OpenTelemetry either way.
import { each, row, show, TABLES } from '../figures.mjs';
import { switchesFor } from '../launch.mjs';
import { estimateOf, percentOver } from '../numbers.mjs';
import { roundTimer } from '../rounds.mjs';
import { compareServices } from '../turns.mjs';

const TURNS = 8;
const TELEMETRY = { BENCH_TELEMETRY: '1' };
const MODES = {
  sampled: { title: 'Sampling adds', settings: TELEMETRY },
  traced: { title: 'Sampling with `--traces` adds', settings: { ...TELEMETRY, PROFILER_TRACES: '1' } },
};

export async function* measure(context) {
  for (const hasTime = roundTimer(context); hasTime();) {
    const services = {
      plain: switchesFor(context, 'plain', TELEMETRY),
      ...each(Object.keys(MODES), (mode) => switchesFor(context, 'ours', MODES[mode].settings)),
    };
    const [figures] = await compareServices(context, services, { turns: TURNS });
    yield figures;
  }
}

export function report(records) {
  const over = (figureOf) => estimateOf(records, (record) => figureOf((name) => record[name]?.cpuMicros));
  const line = (title, cell) => row(TABLES.traces, title, { 'Bare route': cell });
  const added = (mode) => {
    const amount = show(
      over((cpu) => cpu(mode) - cpu('plain')),
      ' µs',
    );
    return amount && `${amount} (${show(over((cpu) => percentOver(cpu(mode), cpu('plain'))).mean, '%')})`;
  };
  return {
    rows: [
      line('CPU a request, with OpenTelemetry alone', show(over((cpu) => cpu('plain')).mean, ' µs')),
      ...Object.entries(MODES).map(([mode, { title }]) => line(title, added(mode))),
    ],
    targets: [],
    details: [`traces: ${records.length} rounds`],
  };
}
