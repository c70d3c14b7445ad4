import { isatty } from 'node:tty';
import { writeToStderr } from '../base/messages';
import { duration } from '../base/numbers';

export const CLEAR_LINE = '\r\x1b[K';
const BAR_CELLS = 20;
/** No progress is shown for work that ends within this time. */
export const QUIET_MS = 1000;
export const REDRAW_MS = 200;

/** Whether stderr is a terminal that a person watches. Some CI systems give a terminal too, and log all of it. */
export function showsProgress(): boolean {
  const { TERM, CI = '' } = process.env;
  return isatty(2) && TERM !== 'dumb' && /^(|0|false)$/i.test(CI);
}

/** `done` is from 0 to 1. */
export function barOf(done: number): string {
  return `[${'#'.repeat(Math.floor(BAR_CELLS * Math.min(done, 1))).padEnd(BAR_CELLS, '-')}]`;
}

/** Replaces the line on stderr. It is cut to the terminal's width, since one that wrapped could not be cleared. */
export function drawLine(line: string, columns: number | undefined): void {
  writeToStderr(CLEAR_LINE + line.slice(0, (columns || 80) - 1));
}

/** One line on stderr that is redrawn in place. Pipes and logs get nothing. */
export class Progress {
  readonly #isShown = showsProgress();
  readonly #began = performance.now();
  #drawnAt: number | undefined;

  /** `done` is from 0 to 1. */
  show(label: string, done: number): void {
    const now = performance.now();
    if (!this.#isShown || now - this.#began < QUIET_MS || now - (this.#drawnAt ?? 0) < REDRAW_MS) return;
    this.#drawnAt = now;
    const left = done > 0 && done < 1 ? `, about ${duration((now - this.#began) * (1 / done - 1))} left` : '';
    drawLine(`${barOf(done)} ${label}${left}`, process.stderr.columns);
  }

  clear(): void {
    if (this.#drawnAt !== undefined) writeToStderr(CLEAR_LINE);
    this.#drawnAt = undefined;
  }
}
