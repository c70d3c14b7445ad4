import type { OptionsOf } from '../query/questions';
import type { Format, Printable } from '../report/printers';
import { printLocations } from './locations';
import { print } from './output';
import { beginProgress } from './progress-line';

/** Reads the profiles, asks the question and prints its answer. */
export async function printAnswer<Name extends Printable>(
  name: Name,
  files: readonly string[],
  options: OptionsOf<Name>,
  format: Format,
): Promise<void> {
  beginProgress();
  // Loaded here, so that the other commands start without them.
  const { loadProfileData } = await import('../formats/load.js');
  const { loadOptionsFor } = await import('../query/questions.js');
  const { annotated, printed } = await import('../report/printers.js');
  const { Terminal } = await import('../report/terminal.js');
  const data = loadProfileData(files, loadOptionsFor(name, options));
  const locations = format.format && annotated(data, name, options);
  if (locations) return printLocations(locations, data.streams);
  await print(printed(data, name, options, { ...format, files, terminal: new Terminal(process.stdout) }));
}
