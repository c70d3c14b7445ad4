import { printable } from '../../base/printable';
import { shellWord } from '../../base/shell-word';
import { type DurationRange, formatCondition } from '../../profile/duration-range';
import type { ProfileData, Stream } from '../../profile/model';
import { Names } from '../names';

export interface UntilCommand {
  readonly text: string;
  /** What the reader must add or know, since the profile does not hold it. */
  readonly advice: string;
}

/** The main thread of the process that started the stream's, or of the one that started that, and so on. */
function firstThreadOf(streams: readonly Stream[], stream: Stream): Stream {
  const mainThreadOf = (pid: number | undefined) =>
    streams.find(
      (one) => one.pid === pid && one.threadId === 0 && one.host === stream.host && one.run === stream.run,
    );
  const line = new Set([mainThreadOf(stream.pid) ?? stream]);
  for (const child of line) line.add(mainThreadOf(child.parentPid) ?? child);
  return [...line].at(-1)!;
}

/** The command that would capture another call like these. The reader will paste it into a shell, names and all. */
export function untilCommand({ streams }: ProfileData, name: string, range: DurationRange): UntilCommand {
  const stream = streams.find(({ tracked }) => tracked?.durations.some((one) => one.name === name));
  const { main, cwd, platform } = stream ? firstThreadOf(streams, stream) : ({} as Partial<Stream>);
  const script = main ? new Names(cwd).path(main).replace(/^-/, './-') : 'app.js';
  const targets = stream?.track?.flatMap((target) => ['--track', target]) ?? [];
  const words = [...targets, '--until', formatCondition({ name, ...range }), script];
  const advice = [
    cwd && `Run it in ${printable(cwd)}.`,
    !main && 'Put your script in place of app.js.',
    'Add any arguments that the program needs at the end: a profile does not record them.',
  ];
  return {
    text: `npx --no -- profiler run ${words.map((word) => shellWord(printable(word), platform)).join(' ')}`,
    advice: advice.filter(Boolean).join(' '),
  };
}
