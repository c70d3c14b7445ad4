// What the commands share for editors: the flag --format locations, and the check of PROFILER_EDITOR.
import { Option } from 'commander';
import { currentFolder } from '../base/current-folder';
import { EDITORS, NO_EDITOR, templateOf } from '../base/editor-urls';
import { say } from '../base/messages';
import type { Stream } from '../profile/model';
import type { Annotated } from '../report/location-lines';
import { print } from './output';

export function warnOfUnknownEditor(): void {
  const choice = process.env.PROFILER_EDITOR;
  if (!choice || choice === NO_EDITOR || templateOf(choice)) return;
  const names = [...EDITORS.map(({ name }) => name), NO_EDITOR].join(', ');
  say(`PROFILER_EDITOR is ignored. Give one of ${names}, or an address such as ${EDITORS[0].template}.`);
}

export function locationsFlag(): Option {
  return new Option('--format <name>', 'print file:line:column: message, for editors and CI')
    .choices(['locations'])
    .conflicts(['json', 'brief', 'markdown', 'split', 'parents']);
}

/** Only locations go to stdout, so that its reader need not tell them from other lines. */
export async function printLocations(annotated: Annotated, streams: readonly Stream[]): Promise<void> {
  const { LocalFiles } = await import('../report/local-files.js');
  const { locationLines } = await import('../report/location-lines.js');
  const { Terminal } = await import('../report/terminal.js');
  const files = new LocalFiles(streams, currentFolder());
  const { lines, notes } = locationLines(annotated, files, new Terminal(process.stdout));
  await print(lines);
  notes.forEach(say);
}
