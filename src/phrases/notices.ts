import type { Notice } from '../profile/model';

/** What a minor notice is about, by its code. */
const SUBJECTS: Record<string, string | undefined> = {
  absent: 'time in which the process did not run is left out',
  'cut-off': 'the program was idle when its recording was cut off',
  dropped: 'a few samples were dropped',
  missed: 'a few instants were missed',
  'unknown-state': 'a few thread states are unknown',
  unplaced: 'some frames have no position',
  'deep-stacks': 'a few stacks were cut',
  'mixed-rates': 'rates differ',
  'source-map': 'some source maps could not be used',
  'text-left-out': 'some source text was not saved',
};

/** One line for all the notices that could not change a conclusion. Undefined if there are none. */
export function minorNoticesLine(notices: readonly Notice[]): string | undefined {
  const subjects = new Set(notices.flatMap(({ code, minor }) => (minor ? (SUBJECTS[code] ?? code) : [])));
  return subjects.size > 0 ? `Minor: ${[...subjects].join('; ')}.` : undefined;
}
