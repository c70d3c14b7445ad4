// A TypeScript program that holds what the installed commands really print, each under its published type.
// The compiler refuses a literal that lacks a key, has a value of the wrong type, or has a key that the type does not.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json';
import { memoryRun, richProfile, serverRun } from '../json/rich-profile';
import { runNode } from '../support/children';
import { writeFiles } from '../support/folders';

const TYPE_OF_COMMAND = {
  'report rich.prof --split process --callers burn --callees main --tree top-down': 'ReportJson',
  'report rich.prof --by function --parents 1 --duration 50ms..': 'ReportJson',
  'report rich.prof --metric allocated --by type': 'ReportJson',
  'report rich.prof --by trace': 'ReportJson',
  'calls rich.prof': 'CallsJson',
  'stalls rich.prof': 'StallsJson',
  'samples rich.prof': 'SamplesJson',
  'diff quick.prof slow.prof': 'DiffJson',
  'diff small.prof large.prof --metric allocated': 'MemoryDiffJson',
};

const RUNS: [command: string, type: string][] = [
  ...Object.entries(TYPE_OF_COMMAND).flatMap(([command, type]): [string, string][] => [
    [`${command} --top 2`, type],
    [`${command} --brief`, `Brief${type}`],
  ]),
  ['report rich.prof', 'ReportJson'],
  ['report rich.prof --brief', 'BriefReportJson'],
  ['compare busy.js busy.js --runs 3 --top 1', 'DiffJson'],
  ['doctor', 'DoctorJson'],
];

const USES = `
  import { loadProfile, type Finding } from 'profiler';
  declare const report: Types.ReportJson;
  declare const brief: Types.BriefReportJson;
  declare const diff: Types.DiffJson;
  export const finding: Finding = report.findings[0];
  export const lost: (number | undefined)[] = [report.omitted?.sites, report.findings[0].omitted?.path];
  export const fromApi: Types.BriefReportJson = loadProfile('rich.prof').brief({ top: 3, clock: 'cpu' });
  export const faults: Types.BriefDoctorJson['checks'] = [{ name: 'node', status: 'failed', message: '' }];
  // @ts-expect-error -- A speedup may be null.
  export const speedup: number = report.sites[0].speedup;
  // @ts-expect-error -- Only a memory profile has leaks.
  report.leaks.length;
  // @ts-expect-error -- An interval has two ends.
  report.sites[0].interval[2];
  // @ts-expect-error -- An interval is never cut.
  report.sites[0].omitted?.interval;
  // @ts-expect-error -- A brief report has no list of sites.
  brief.sites;
  // @ts-expect-error -- Only bytes have this verdict.
  diff.verdict === 'more';
  // @ts-expect-error -- A key that the type lacks is refused at any depth.
  export const extra: Types.SamplesJson = { samples: [], notices: [{ code: '', message: '', more: 1 }] };
`;

export async function typedJsonProgram(project: string): Promise<string> {
  const runsOf = (slowdown: number) => Buffer.concat([1, 2, 3].map((run) => serverRun(slowdown, run)));
  const profiles = {
    rich: richProfile(),
    quick: runsOf(1),
    slow: runsOf(9),
    small: memoryRun(50),
    large: memoryRun(300),
  };
  for (const [name, bytes] of Object.entries(profiles)) writeFileSync(join(project, `${name}.prof`), bytes);
  writeFiles(project, { 'busy.js': 'for (const end = Date.now() + 50; Date.now() < end; );' });
  const cli = join(project, 'node_modules/profiler', manifest.bin.profiler);
  const lines = [`import type * as Types from 'profiler';`];
  for (const [index, [command, type]] of RUNS.entries()) {
    // The exit codes of `compare` and `doctor` depend on the machine.
    const { stdout, stderr } = await runNode([cli, ...command.split(' '), '--json'], { cwd: project });
    if (stdout === '') throw new Error(`profiler ${command} printed nothing: ${stderr}`);
    lines.push(`export const printed${index}: Types.${type} = ${stdout};`);
  }
  return [...lines, USES].join('\n');
}
