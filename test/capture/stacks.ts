import { join } from 'node:path';
import { loadProfileData } from '../../src/formats/load';
import { NONE, type ProfileData } from '../../src/profile/model';
import { FunctionKind, type Precision } from '../../src/profile/records';
import { runNode, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { indexPath } from '../support/paths';

export interface Frame {
  readonly kind: FunctionKind;
  readonly name: string;
  /** `line:column`, or null. */
  readonly position: string | null;
  readonly precision: Precision;
  readonly awaiting: boolean;
}

export interface Sample {
  readonly kind: number;
  readonly state: number;
  readonly weight: number;
  /** Innermost first. */
  readonly frames: () => Frame[];
}

/** Innermost first. */
export function framesOf({ stacks, frames, functions, sites }: ProfileData, stack: number): Frame[] {
  const found: Frame[] = [];
  for (let row = stack; row !== NONE; row = stacks.parent[row]) {
    const frame = stacks.frame[row];
    const { kind, name } = functions[frames.function[frame]];
    const site = frames.site[frame] === NONE ? undefined : sites[frames.site[frame]];
    const precision = frames.precision[frame] as Precision;
    const position = site ? `${site.line}:${site.column}` : null;
    found.push({ kind, name, position, precision, awaiting: frames.awaiting[frame] === 1 });
  }
  return found;
}

export function readSamples(path: string): Sample[] {
  const data = loadProfileData([path]);
  return data.streams.flatMap(({ samples }) =>
    Array.from(samples.stack, (stack, row) => ({
      kind: samples.kind[row],
      state: samples.state[row],
      weight: samples.weight[row],
      frames: () => framesOf(data, stack),
    })),
  );
}

export const inJavaScript = (frames: readonly Frame[]) =>
  frames.filter((frame) => frame.kind === FunctionKind.javascript);

export const weightOf = (samples: readonly Sample[]) => samples.reduce((sum, { weight }) => sum + weight, 0);

/** Runs one of programs/ in a new folder, which it may save profiles in, and parses the last line it prints. */
export async function runProgram<Printed>(
  name: string,
  args: readonly string[] = [],
  flags: readonly string[] = [],
): Promise<{ folder: string; printed: Printed; stdout: string; stderr: string }> {
  const folder = tempFolder();
  const env = { PROFILER_ENGINE: 'native', PACKAGE_UNDER_TEST: indexPath };
  const { stdout, stderr } = await succeeded(
    runNode([...flags, join(__dirname, 'programs', name), ...args], { cwd: folder, env }),
  );
  return { folder, printed: JSON.parse(stdout.trim().split('\n').at(-1) ?? '') as Printed, stdout, stderr };
}
