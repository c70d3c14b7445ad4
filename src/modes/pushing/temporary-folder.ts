// Where files wait to be pushed when the user has named no folder.
import { lstatSync, mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { crc32 } from '../../wire/crc32';
import { codeOf } from '../../base/messages';
import { hasFileModes, PRIVATE_FOLDER_MODE } from '../../base/private-modes';
import { currentFolder } from '../../base/current-folder';
import type { PushSettings } from './settings';

/**
 * The text whose hash names a service's folder. It leaves out tokens and passwords, so that a run with corrected ones
 * finds the files that the server refused.
 */
function serviceKeyOf({ service, destination }: PushSettings): string {
  const { url, tenant, authorization = '' } = destination();
  const [scheme, encoded] = authorization.split(' ');
  const user = scheme === 'Basic' ? Buffer.from(encoded, 'base64').toString().split(':')[0] : '';
  return JSON.stringify([url.split('?')[0], tenant, user, service, currentFolder()]);
}

function isPrivateFolder(path: string): boolean {
  const stats = lstatSync(path);
  // Windows gives each user a temporary folder of their own.
  if (!hasFileModes()) return stats.isDirectory();
  return stats.isDirectory() && stats.uid === process.geteuid?.() && (stats.mode & 0o077) === 0;
}

/**
 * Makes the folder, which is the same for every run of a service. So a run sends what the last one left, and one disk
 * cap bounds what all runs leave. The folder is never removed, since another user could then make it again while a run
 * still uses the name.
 */
export function makeTemporaryFolder(settings: PushSettings): string {
  const hash = crc32(serviceKeyOf(settings)).toString(16).padStart(8, '0');
  const folder = resolve(tmpdir(), `profiler-${process.geteuid?.() ?? 0}-${hash}`);
  try {
    mkdirSync(folder, PRIVATE_FOLDER_MODE);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  // The name is predictable, so another user may have taken it. We then use a random one.
  return isPrivateFolder(folder) ? folder : mkdtempSync(`${folder}-`);
}
