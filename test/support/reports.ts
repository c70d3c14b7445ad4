import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Profile } from '../../src/index';
import type { ReportOptions } from '../../src/query/report';
import { type ChildOptions, type Ending, runCli, runNode, succeeded } from './children';
import { cliPath, indexPath, registerPath } from './paths';

export interface ReportedSite {
  readonly file: string | null;
  readonly line: number | null;
  readonly column: number | null;
  readonly function: string;
  readonly hits: number;
  readonly selfHits: number;
  readonly fraction: number;
  readonly interval: readonly [number, number];
  readonly [key: string]: unknown;
}

export interface JsonReport {
  readonly engine: string;
  readonly samples: number;
  readonly sites: readonly ReportedSite[];
  readonly [key: string]: unknown;
}

/** What `profiler report PATH --json` prints. */
export async function printedReport(path: string, ...flags: string[]): Promise<JsonReport> {
  const { stdout } = await succeeded(runCli(['report', path, '--json', ...flags]));
  return JSON.parse(stdout) as JsonReport;
}

const built = createRequire(indexPath);

/** The same report, made in this process by the built package. That is ten times as fast as the command. */
export function reportOf(path: string, options: ReportOptions = {}): JsonReport {
  const { loadProfileData } = built('./formats/load') as typeof import('../../src/formats/load');
  const { Reader } = built('./query/reader') as typeof import('../../src/query/reader');
  const { reportJson } = built('./json/documents') as typeof import('../../src/json/documents');
  return JSON.parse(JSON.stringify(reportJson(new Reader(loadProfileData([path])), options))) as JsonReport;
}

/** The report, for a test that is not about the command: only flags make this start it. */
export async function readReport(path: string, ...flags: string[]): Promise<JsonReport> {
  return flags.length > 0 ? printedReport(path, ...flags) : reportOf(path);
}

/** What `profiler calls PATH --json` prints, likewise made in this process. */
export function readCalls(path: string, options?: Parameters<Profile['calls']>[0]) {
  return (built(indexPath) as typeof import('../../src/index')).loadProfile(path).calls(options);
}

/** Node's flags for a process whose report at exit the test does not read. */
export const NO_EXIT_REPORT = ['--require', join(__dirname, 'no-exit-report.cjs')];

/** Runs the command, as `runCli` does, but without the report that ends `run` and `attach`. */
export function runCliUnreported(args: readonly string[], options?: ChildOptions): Promise<Ending> {
  return runNode([...NO_EXIT_REPORT, cliPath, ...args], options);
}

/** Runs Node in `folder` with `register` preloaded. `output` is the path of the profile. */
export async function runRegistered(
  folder: string,
  args: readonly string[],
  options: ChildOptions = {},
): Promise<Ending & { readonly output: string }> {
  const output = join(folder, 'out.prof');
  const env = { PROFILER_OUTPUT: output, ...options.env };
  return {
    ...(await runNode(['--require', registerPath, ...args], { cwd: folder, ...options, env })),
    output,
  };
}

/** The hits of the most sampled site inside the function of this name, or 0. */
export function hitsIn(report: Pick<JsonReport, 'sites'>, functionName: string): number {
  return Math.max(
    0,
    ...report.sites.filter((site) => site.function === functionName).map((site) => site.hits),
  );
}
