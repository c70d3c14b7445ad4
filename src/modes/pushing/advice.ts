// Tells the user how to send the files that a run could not.
import { shellWord } from '../../base/shell-word';
import type { PushSettings } from './settings';

/** The `profiler push` command for a folder, in backticks, followed by the variables it needs. It holds no secret. */
export function pushCommand(folder: string, settings: PushSettings, ...flags: string[]): string {
  const { url, authorization, tenant } = settings.destination();
  const { origin } = new URL(url);
  // An address with a path or a query is not repeated, since either may hold a token.
  const isPlain = url === `${origin}/ingest`;
  const words = [
    folder,
    ...flags,
    ...(isPlain ? ['--url', origin] : []),
    ...(settings.service ? ['--service', settings.service] : []),
    ...Object.entries(settings.labels).flatMap((label) => ['--add-label', label.join('=')]),
  ];
  const variables = [
    !isPlain && 'PROFILER_PUSH_URL',
    authorization?.startsWith('Bearer') && 'PROFILER_PUSH_TOKEN',
    authorization?.startsWith('Basic') && 'PROFILER_PUSH_USER and PROFILER_PUSH_PASSWORD',
    tenant && 'PROFILER_PUSH_TENANT',
  ].filter(Boolean);
  const command = `\`npx --no -- profiler push ${words.map((word) => shellWord(word, process.platform)).join(' ')}\``;
  return variables.length > 0 ? `${command} with ${variables.join(' and ')} set` : command;
}

export function adviceOnUnsent(folder: string, settings: PushSettings): string {
  return `Unsent files are kept in ${folder}. To send them within the hour that Pyroscope allows, run ${pushCommand(folder, settings)}.`;
}
