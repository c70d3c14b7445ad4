import { printable } from '../base/printable';
import { shellWord } from '../base/shell-word';
import type { Paths } from '../phrases/sites';
import { type DurationRange, formatCondition } from '../profile/duration-range';
import type { ProfileData } from '../profile/model';

/** The command that would capture another call like these. The reader will paste it into a shell, names and all. */
export function untilCommand(
  { streams }: ProfileData,
  name: string,
  range: DurationRange,
  paths: Paths,
): string {
  const stream = streams.find(({ tracked }) => tracked?.durations.some((one) => one.name === name));
  const script = stream?.main ? paths.path(stream.main).replace(/^-/, './-') : 'app.js';
  const targets = stream?.track?.flatMap((target) => ['--track', target]) ?? [];
  const words = [...targets, '--until', formatCondition({ name, ...range }), script];
  return `npx --no -- profiler run ${words.map((word) => shellWord(printable(word), undefined)).join(' ')}`;
}
