// The JSON of each command for the rich profile, made in this process.
import { runsIn } from '../../src/analysis/diff/runs';
import type { Diagnosis } from '../../src/doctor/check';
import { briefDoctorJson, doctorJson } from '../../src/doctor/json';
import { briefDiffJson, diffJson } from '../../src/json/diff';
import { askDiff } from '../../src/query/diff';
import type { OptionsOf } from '../../src/query/questions';
import { jsonLine } from '../../src/report/json';
import { type Printable, printed } from '../../src/report/printers';
import { Terminal } from '../../src/report/terminal';
import { read } from '../support/drawn';
import { memoryRun, richProfile, serverRun } from './rich-profile';

export type Command = (flags: { top?: number; brief?: boolean }) => string;

function diffOf(before: Buffer[], after: Buffer[], options: Parameters<typeof askDiff>[1]): Command {
  const runsOf = (files: Buffer[]) => files.flatMap((file) => runsIn(read(file)));
  const diff = askDiff({ before: runsOf(before), after: runsOf(after) }, options);
  return ({ top, brief }) => jsonLine((brief ? briefDiffJson : diffJson)(diff, top));
}

function doctorOf(padding: string): Command {
  const diagnosis: Diagnosis = {
    ...{ status: 'failed', node: '24.0.0', platform: 'linux', arch: 'x64', engine: 'native' },
    checks: [
      { name: 'node', status: 'ok', message: 'Fine.' },
      { name: 'timing', status: 'limited', code: 'late', message: `Late${padding}.`, fix: padding },
      { name: 'memory', status: 'limited', code: 'none', message: `None${padding}.`, fix: padding },
      { name: 'attach', status: 'failed', code: 'broken', message: `Broken${padding}.`, fix: padding },
    ],
  };
  return ({ top, brief }) => jsonLine((brief ? briefDoctorJson : doctorJson)(diagnosis, '1.0.0', top));
}

export function commandsOn(padding = '') {
  const data = read(richProfile(padding));
  const command =
    <Name extends Printable>(name: Name, options: OptionsOf<Name>): Command =>
    ({ top, brief }) => {
      const asked = name === 'randomSamples' ? options : { ...options, top };
      const context = { json: true, brief, top, files: [], terminal: new Terminal({}) };
      return [...printed(data, name, asked, context)].join('');
    };
  const runs = (slowdown: number) => [1, 2, 3].map((run) => serverRun(slowdown, run, padding));
  const neighbours = { callers: '/^(work|burn)/', callees: 'main', tree: 'top-down', min: 0 } as const;
  return {
    report: command('report', {}),
    'report --split': command('report', { split: 'thread' }),
    'report --parents': command('report', { by: 'function', parents: 4, focus: ['burn'] }),
    'report --callers --callees --tree': command('report', { ...neighbours, split: 'process' }),
    'report --by label': command('report', { byLabel: {} }),
    'report --by trace': command('report', { byTrace: true }),
    'report --by cause': command('report', { byCause: true }),
    'report --by test': command('report', { byTest: true }),
    'report --by type': command('report', { metric: 'allocated', byType: true }),
    'report --duration': command('report', { duration: '50ms..', call: ['order', 'report', 'a', 'b', 'c'] }),
    calls: command('calls', {}),
    stalls: command('stalls', {}),
    samples: command('randomSamples', { count: 20, seed: 1 }),
    compare: diffOf(runs(1), runs(9), { gate: { margin: 0.05 } }),
    'diff --metric': diffOf([memoryRun(50, padding)], [memoryRun(300, padding)], { metric: 'allocated' }),
    doctor: doctorOf(padding),
  } satisfies Record<string, Command>;
}
