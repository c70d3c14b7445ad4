// Where files wait to be pushed when the user has named no folder.
import { lstatSync, mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { crc32 } from 'node:zlib';
import { codeOf } from '../../base/messages';
import { PRIVATE_FOLDER_MODE } from '../../base/private-modes';
import { currentFolder } from '../../sampling/location';
import type { PushSettings } from './settings';

/** It leaves out tokens and passwords, so that a run with corrected ones finds the files that were turned away. */
function serviceKeyOf({ service, destination }: PushSettings): string {
  const { url, tenant, authorization = '' } = destination();
  const [scheme, encoded] = authorization.split(' ');
  const user = scheme === 'Basic' ? Buffer.from(encoded, 'base64').toString().split(':')[0] : '';
  return JSON.stringify([url.split('?')[0], tenant, user, service, currentFolder()]);
}

function isPrivateFolder(path: string): boolean {
  const stats = lstatSync(path);
  return stats.isDirectory() && stats.uid === process.geteuid?.() && (stats.mode & 0o077) === 0;
}

/**
 * Every run of a service gets the same folder. So a run sends what the last one left, and one disk cap bounds what
 * any number of runs leave. The folder is never removed, because another user could then make it under a live run.
 */
export function makeTemporaryFolder(settings: PushSettings): string {
  const hash = crc32(serviceKeyOf(settings)).toString(16).padStart(8, '0');
  const folder = resolve(tmpdir(), `profiler-${process.geteuid?.() ?? 0}-${hash}`);
  try {
    mkdirSync(folder, PRIVATE_FOLDER_MODE);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  // Anyone can foresee the name, and may have taken it.
  return isPrivateFolder(folder) ? folder : mkdtempSync(`${folder}-`);
}
