import { readFileSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import type { Sender } from './requests';
import type { PushSettings } from './settings';

function packageName(folder: string): string | undefined {
  try {
    const { name } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8').trim()) as {
      name?: unknown;
    };
    if (typeof name === 'string' && name !== '') return name;
  } catch {
    // There may be one further up.
  }
  return dirname(folder) === folder ? undefined : packageName(dirname(folder));
}

/** Fills in the default service. The working folder comes first, since `main` may be npm or a launcher. */
export function senderOf(
  { service, labels }: Pick<PushSettings, 'service' | 'labels'>,
  { cwd, main }: { cwd?: string; main?: string },
): Sender {
  service ??= (
    (cwd && packageName(cwd)) ||
    (main && (packageName(dirname(main)) ?? parse(main).name)) ||
    'node'
  )
    .replace(/^@/, '')
    .replace(/[^\w./-]/g, '_')
    .slice(0, 200);
  return { service, labels };
}
