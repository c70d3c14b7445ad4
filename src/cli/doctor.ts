import type { Command } from 'commander';
import type { Status } from '../doctor/check';
import type { Format } from '../report/printers';
import { addJsonTopFlag, briefFlag } from './json-flags';
import { print } from './output';
import { beginProgress, endProgress } from './progress-line';
import { dieOf, withSignalsCalling } from './signals';

const EXIT_CODES: Record<Status, number> = { ok: 0, failed: 1, limited: 2 };

async function runDoctor(version: string, { json, brief, top }: Format): Promise<void> {
  // Loaded here, so that the other commands start without them.
  const { diagnose } = await import('../doctor/diagnose.js');
  const { briefDoctorJson, doctorJson } = await import('../doctor/json.js');
  const { diagnosisText } = await import('../doctor/text.js');
  const { Trials } = await import('../doctor/trials.js');
  const { jsonLine } = await import('../report/json.js');
  const { Terminal } = await import('../report/terminal.js');
  const trials = new Trials();
  let stoppedBy: NodeJS.Signals | undefined;
  const stop = (signal: NodeJS.Signals) => {
    stoppedBy = signal;
    trials.stop();
  };
  const diagnosis = await withSignalsCalling(stop, () => {
    beginProgress('checking');
    return diagnose(trials)
      .finally(() => trials.close())
      .finally(endProgress);
  });
  if (stoppedBy) return dieOf(stoppedBy);
  process.exitCode = EXIT_CODES[diagnosis.status];
  await print([
    json
      ? jsonLine((brief ? briefDoctorJson : doctorJson)(diagnosis, version, top))
      : diagnosisText(diagnosis, version, new Terminal(process.stdout)),
  ]);
}

export function addDoctorCommand(program: Command): void {
  const command = program
    .command('doctor')
    .description('say which engine runs here and why, check it on a known answer, and give any fixes')
    .option('--json', 'print JSON')
    .addOption(briefFlag());
  addJsonTopFlag(command)
    .addHelpText(
      'after',
      '\nExits with 0 if all works, 2 if something is approximate or missing, and 1 if it is broken.',
    )
    .action((format: Format) => runDoctor(program.version() ?? '', format));
}
