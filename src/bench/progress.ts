import { isatty } from 'node:tty';
import { writeToStderr } from '../base/messages';
import { duration } from '../base/numbers';

const CLEAR_LINE = '\r\x1b[K';
const BAR_CELLS = 20;
/** No progress is shown for work that ends within this time. */
const QUIET_MS = 1000;
const REDRAW_MS = 200;

/** One line on stderr that is redrawn in place. Pipes and logs get nothing. */
export class Progress {
  readonly #isShown = isatty(2) && process.env.TERM !== 'dumb';
  readonly #began = performance.now();
  #drawnAt: number | undefined;

  /** `done` is from 0 to 1. */
  show(label: string, done: number): void {
    const now = performance.now();
    if (!this.#isShown || now - this.#began < QUIET_MS || now - (this.#drawnAt ?? 0) < REDRAW_MS) return;
    this.#drawnAt = now;
    const bar = '#'.repeat(Math.floor(BAR_CELLS * Math.min(done, 1))).padEnd(BAR_CELLS, '-');
    const left = done > 0 && done < 1 ? `, about ${duration((now - this.#began) * (1 / done - 1))} left` : '';
    // The line is cut to the terminal's width, since one that wrapped could not be cleared.
    writeToStderr(CLEAR_LINE + `[${bar}] ${label}${left}`.slice(0, (process.stderr.columns || 80) - 1));
  }

  clear(): void {
    if (this.#drawnAt !== undefined) writeToStderr(CLEAR_LINE);
    this.#drawnAt = undefined;
  }
}
