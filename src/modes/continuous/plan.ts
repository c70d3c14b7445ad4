// Checks the settings of continuous mode, and makes its folder.
import { accessSync, constants, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { durationFrom, millisIn } from '../../base/durations';
import { ProfilerError } from '../../base/errors';
import { causeOf, codeOf } from '../../base/messages';
import { checkValue, type Rule } from '../../base/options';
import { PRIVATE_FOLDER_MODE } from '../../base/private-modes';
import { bytesIn, sizeFrom } from '../../base/sizes';
import type { Rotation } from '../../sampling/engine';
import type { Settings } from '../../sampling/options';
import type { PushSettings } from '../pushing/settings';

/**
 * What every thread of a run does in continuous mode. Standby uses the same plan, with no rotation. The plan reaches
 * children in a variable, so it holds no secret.
 */
export interface ContinuousPlan extends Settings {
  readonly run: string;
  /** The value of PROFILER_ENGINE. */
  readonly engine?: string;
  /** Absent in standby mode. */
  readonly rotation?: Rotation;
}

/** An unchecked value, with the name of the flag, variable or option that gave it, for use in an error. */
export type LabelledValue = readonly [label: string, value: unknown];

export interface ContinuousRequest {
  /** Without one, files wait in a private folder until they are pushed. */
  readonly folder: string | undefined;
  readonly rotate: LabelledValue;
  readonly maxDisk: LabelledValue;
  readonly push: PushSettings | undefined;
}

export const DISK_CAP = sizeFrom('1MB', '1TiB', '500MB or 2GB');

function periodRule(isPushed: boolean): Rule {
  if (!isPushed) return durationFrom('1s', '24h');
  // Pyroscope refuses a profile that began over an hour ago.
  const rule = durationFrom('1s', '30m');
  return { ...rule, expected: `${rule.expected} when pushing` };
}

function periodMillis([label, value]: LabelledValue, isPushed: boolean): number {
  if (value === undefined) return isPushed ? 10_000 : 60_000;
  checkValue(label, value, periodRule(isPushed));
  return Math.round(millisIn(value));
}

function capBytes([label, value = '1GB']: LabelledValue): number {
  checkValue(label, value, DISK_CAP);
  return bytesIn(value);
}

const temporaryFolders = () =>
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- It loads zlib, which only pushing needs.
  require('../pushing/temporary-folder') as typeof import('../pushing/temporary-folder');

function makeFolder({ folder: asked, push }: ContinuousRequest): string {
  try {
    if (asked === undefined && push) return temporaryFolders().makeTemporaryFolder(push);
    const folder = resolve(asked ?? '');
    mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER_MODE });
    accessSync(folder, constants.W_OK | constants.X_OK);
    return folder;
  } catch (error) {
    const cause =
      codeOf(error) === 'EEXIST' ? 'it is a file, and continuous mode needs a folder' : causeOf(error);
    const message = `Cannot write profiles to ${asked ?? tmpdir()} (${cause}).`;
    throw new ProfilerError('ERR_PROFILER_OUTPUT', message, { cause: error });
  }
}

/**
 * A unique name for a run. Containers may share a folder, a pid and a start time, so it includes the nanosecond clock.
 */
export function newRunName(): string {
  return `${Date.now()}-${process.pid}-${process.hrtime.bigint().toString(36)}`;
}

/** Checks the request, then makes the folder. */
export function prepareRotation(request: ContinuousRequest): Rotation {
  const everyMillis = periodMillis(request.rotate, request.push !== undefined);
  const maxBytes = capBytes(request.maxDisk);
  return { folder: makeFolder(request), everyMillis, maxBytes };
}
