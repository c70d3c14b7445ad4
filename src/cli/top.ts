import type { Command } from 'commander';
import { Attachment } from '../attach/attachment';
import { statusOf } from '../attach/processes';
import { RecentStreams } from '../attach/recent-streams';
import { openScreen, type Screen } from '../attach/screen';
import { topFrame } from '../attach/top-frame';
import { explain } from '../attach/failures';
import { durationFrom, millisIn } from '../base/durations';
import { say } from '../base/messages';
import { duration } from '../base/numbers';
import { checkValue } from '../base/options';
import { Terminal } from '../report/terminal';
import {
  describeProcess,
  injectionFrom,
  type RequestFlags,
  requestFrom,
  timeLimitMillis,
  withRequestFlags,
} from './attach';
import { parseCount } from './filter-flags';
import { withSignalsCalling } from './signals';

interface TopFlags extends RequestFlags {
  readonly window: string;
  readonly for?: string;
  readonly top?: number;
}

const FRAME_EVERY_MS = 1000;
/** The window ends this long ago. Busy and idle time arrive with different delays, and by then both have come. */
const LAG_MS = 500;
const WINDOW = durationFrom('1s', '5m');
const SHORTEST_CAPTURE_MS = 30_000;
/** Frames are spaced out so that drawing takes at most this share of a core from the machine. */
const MOST_CPU_SHARE = 0.2;
const PIPED_ROWS = 10;
const MOST_NOTES = 3;

class Top {
  readonly #windowMillis: number;
  readonly #streams: RecentStreams;
  readonly #attachment: Attachment;
  #notes: { message: string; at: number }[] = [];
  #screen: Screen | undefined;
  #subject = '';
  #began = 0;
  #timer: NodeJS.Timeout | undefined;
  #wasQuit = false;
  #failure: Error | undefined;

  constructor(
    pids: number[],
    private readonly flags: TopFlags,
  ) {
    checkValue('--window', flags.window, WINDOW);
    this.#windowMillis = millisIn(flags.window);
    this.#streams = new RecentStreams(this.#windowMillis + LAG_MS);
    this.#attachment = new Attachment({
      pids,
      request: requestFrom(flags),
      millis: flags.for === undefined ? Infinity : timeLimitMillis(flags.for),
      longestCaptureMillis: Math.max(SHORTEST_CAPTURE_MS, this.#windowMillis),
      injection: injectionFrom(flags, (message) => (this.#screen ? this.#note(message) : say(message))),
      onJoin() {},
      onChunk: (chunk, capture) => this.#streams.add(chunk, capture),
      onFailure: (message) => this.#note(message),
    });
  }

  readonly quit = (): void => {
    this.#wasQuit = true;
    this.#attachment.stop();
  };

  async run(): Promise<void> {
    const answered = await this.#attachment.start();
    this.#began = Date.now();
    if (answered.length === 0) return;
    this.#subject = subjectOf(answered);
    const screen = (this.#screen = openScreen({ onQuit: this.quit, onResize: () => this.#redraw(0) }));
    if (screen.isLive) screen.draw(['Sampling…']);
    this.#redraw(FRAME_EVERY_MS);
    await this.#attachment.finished();
    clearTimeout(this.#timer);
    screen.close();
    if (this.#failure) throw this.#failure;
    // Closing the alternate screen erased the last frame, so it is printed again on the ordinary screen.
    if (!this.#wasQuit) process.stdout.write(`${this.#frame(Infinity, 0).join('\n')}\n`);
    if (this.#attachment.hasFailures) process.exitCode = 1;
  }

  #note(message: string): void {
    if (!this.#screen) say(message);
    this.#notes = [{ message, at: Date.now() }, ...this.#notes].slice(0, MOST_NOTES);
  }

  #redraw(afterMillis: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const before = performance.now();
      try {
        this.#screen?.draw(this.#frame(this.#screen.height, LAG_MS));
      } catch (error) {
        this.#failure = error as Error;
        return this.quit();
      }
      const took = performance.now() - before;
      this.#redraw(Math.max(FRAME_EVERY_MS, took / MOST_CPU_SHARE) - took);
    }, afterMillis);
  }

  #frame(mostLines: number, lagMillis: number): string[] {
    const { pids } = this.#attachment;
    if (pids.length > 0) this.#subject = subjectOf(pids);
    const to = Date.now() - lagMillis;
    const from = to - this.#windowMillis;
    const isLive = Number.isFinite(mostLines);
    const coveredMillis = Math.max(to - Math.max(from, this.#began), 0);
    const title = [
      new Date(to).toTimeString().slice(0, 8),
      `last ${duration(coveredMillis)}`,
      ...(isLive ? ['q quits'] : []),
    ];
    const notes = [
      ...pids.filter((pid) => statusOf(pid)?.isStopped).map((pid) => explain('stopped', pid)),
      ...this.#notes.filter(({ at }) => at > from).map(({ message }) => message),
    ];
    const mostRows = this.flags.top ?? (isLive ? Infinity : PIPED_ROWS);
    return topFrame(
      this.#streams.read(),
      { title: [...title, this.#subject].join(' · '), from, to, notes, mostRows, mostLines },
      new Terminal(process.stdout),
    );
  }
}

function subjectOf(pids: readonly number[]): string {
  return pids.length === 1 ? `process ${describeProcess(pids[0])}` : `processes ${pids.join(', ')}`;
}

export function addTopCommand(program: Command): void {
  const command = program
    .command('top')
    .description('show the hottest sites of a running process, live')
    .option('--window <time>', 'how much recent time a frame covers, from 1s to 5m', '10s')
    .option('--for <time>', 'quit after this long (default: on q or Ctrl+C)')
    .option('--top <n>', 'how many sites to show (default: what fits, or 10 in a pipe)', parseCount);
  withRequestFlags(command).action((pids: number[], flags: TopFlags) => {
    const top = new Top(pids, flags);
    return withSignalsCalling(top.quit, () => top.run());
  });
}
