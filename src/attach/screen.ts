// Where `profiler top` draws: a terminal's alternate screen, or a pipe.
export interface Screen {
  readonly isLive: boolean;
  /** How many lines a frame may have. */
  readonly height: number;
  draw(lines: readonly string[]): void;
  close(): void;
}

export interface ScreenEvents {
  readonly onQuit: () => void;
  readonly onResize: () => void;
}

/**
 * Enters the alternate screen and hides the cursor. Wrapping goes off, in case the terminal measures text differently.
 */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l';
const LEAVE = '\x1b[?7h\x1b[?25h\x1b[?1049l';
const CLEAR_LINE = '\x1b[2K';
const CLEAR_BELOW = '\x1b[J';
/** Raw mode turns Ctrl+C and Ctrl+D into plain keys. */
const QUITTING_KEYS = ['q', 'Q', '\x03', '\x04'];
const USUAL_HEIGHT = 24;

function liveScreen({ onQuit, onResize }: ScreenEvents): Screen {
  const { stdin, stdout } = process;
  const onKeys = (keys: Buffer) => QUITTING_KEYS.some((key) => keys.includes(key)) && onQuit();
  const close = () => {
    process.off('exit', close);
    stdout.off('resize', onResize).write(LEAVE);
    if (stdin.isTTY) stdin.off('data', onKeys).setRawMode(false).pause();
  };
  process.on('exit', close);
  if (stdin.isTTY) stdin.on('error', onQuit).setRawMode(true).on('data', onKeys);
  stdout.on('resize', onResize).write(ENTER);
  return {
    isLive: true,
    get height() {
      return stdout.rows || USUAL_HEIGHT;
    },
    draw(lines) {
      const below = lines.length < this.height ? `\x1b[${lines.length + 1}H${CLEAR_BELOW}` : '';
      stdout.write(lines.map((line, row) => `\x1b[${row + 1}H${CLEAR_LINE}${line}`).join('') + below);
    },
    close,
  };
}

function plainScreen(): Screen {
  return {
    isLive: false,
    height: Infinity,
    draw(lines) {
      // Frames that nobody reads must not pile up.
      if (!process.stdout.writableNeedDrain) process.stdout.write(`${lines.join('\n')}\n\n`);
    },
    close() {},
  };
}

export function openScreen(events: ScreenEvents): Screen {
  process.stdout.on('error', events.onQuit);
  return process.stdout.isTTY && process.env.TERM !== 'dumb' ? liveScreen(events) : plainScreen();
}
