// Prints the profiler's messages from inside the host, without running the host's code or blocking it for long.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- A namespace import would copy every export.
import fs = require('node:fs');
import { channel } from 'node:diagnostics_channel';
import { identityOf } from './descriptors';
import { addonPath } from './location';
import { currentThreadId, usesWorkers, workerThreads } from './threads';

// Saved at load, since the program's tests may replace them later.
const { closeSync, fstatSync, openSync, readFileSync, writeSync } = fs;

/** How long a full pipe may hold up a message before the rest is dropped. */
const LONGEST_WAIT_MILLIS = 1000;

/** We note what stderr was when we first loaded. Workers inherit the note, under this key of the environment data. */
const STDERR_KEY = 'profiler stderr';
const BY_MAIN_KEY = 'profiler stderr by main';

/** Windows cannot examine every handle that it can write to. */
const stderrIdentity = () => identityOf(2) ?? 'unknown';

/** Node keeps one channel of each name for a thread, so every copy of this module shares the note. */
const note: object & { identity?: string } = channel('profiler:stderr:1');
note.identity ??= stderrIdentity();

/** Hands the note to the workers that start from now on, and returns it. An inherited note is older, so it wins. */
export function shareFirstStderr(): unknown {
  const { getEnvironmentData, setEnvironmentData } = workerThreads();
  if (!getEnvironmentData(STDERR_KEY)) setEnvironmentData(STDERR_KEY, note.identity ?? '');
  if (currentThreadId() === 0) setEnvironmentData(BY_MAIN_KEY, true);
  return getEnvironmentData(STDERR_KEY);
}

if (usesWorkers()) shareFirstStderr();

interface StderrWatcher {
  hasFirstStderr?: () => boolean;
}

/** The addon if some thread has loaded it, and otherwise an empty object. */
function addonIfLoaded(): StderrWatcher {
  const addon = { exports: {} };
  try {
    // RTLD_NOLOAD would be simpler, but Node crashes when `dlopen` fails without an error message.
    if (readFileSync('/proc/self/maps').includes(addonPath())) process.dlopen(addon, addonPath());
  } catch {
    // Only Linux has that list, or an addon.
  }
  return addon.exports;
}

let watcher: StderrWatcher | undefined;

/**
 * A main thread that began to sample before it loaded `worker_threads` hands on no note. But it has loaded the addon,
 * which keeps one for the whole process.
 */
function addonSawStderrChange(): boolean {
  if (workerThreads().getEnvironmentData(BY_MAIN_KEY)) return false;
  return (watcher ??= addonIfLoaded()).hasFirstStderr?.() === false;
}

/** False once the program has closed its stderr, or put another file in its place. */
export function hasStderr(): boolean {
  return stderrIdentity() === shareFirstStderr() && !addonSawStderrChange();
}

/**
 * If stderr is a pipe, opens it again in non-blocking mode, which Linux allows. A write to a full pipe then fails,
 * where it could otherwise block for ever.
 */
function reopenStderrPipe(): number | undefined {
  try {
    if (!fstatSync(2, { bigint: true }).isFIFO()) return undefined;
    return openSync('/proc/self/fd/2', fs.constants.O_WRONLY | fs.constants.O_NONBLOCK);
  } catch {
    return undefined;
  }
}

/** A Windows console would show the bytes of a plain write in its own code page. A terminal's stream converts them. */
function writeToWindowsConsole(text: string): boolean {
  try {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- Only Windows needs it.
    const tty = process.platform === 'win32' && (require('node:tty') as typeof import('node:tty'));
    if (!tty || !tty.isatty(2)) return false;
    const stream = new tty.WriteStream(2).on('error', () => undefined);
    stream.write(text, () => stream.destroy());
    return true;
  } catch {
    return false;
  }
}

/**
 * Writes straight to the descriptor and never throws. `process.stderr` and `process.emitWarning` would run the
 * host's listeners, and a closed pipe would raise an error in the host.
 */
export function writeToStderr(text: string): void {
  if (!hasStderr() || writeToWindowsConsole(text)) return;
  const pipe = reopenStderrPipe();
  let bytes = Buffer.from(text);
  for (let waitedMillis = 0; bytes.length > 0 && waitedMillis < LONGEST_WAIT_MILLIS && hasStderr();) {
    try {
      bytes = bytes.subarray(writeSync(pipe ?? 2, bytes));
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') break;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
      waitedMillis += 10;
    }
  }
  try {
    if (pipe !== undefined) closeSync(pipe);
  } catch {
    // Another thread of the program has closed it.
  }
}

/** One line on stderr. Paths and causes come from outside, so control characters are dropped. */
export function say(message: string): void {
  // The ranges are those of \p{Cc}, which V8 would look up in ICU as it parses this file.
  // eslint-disable-next-line no-control-regex -- They are what it looks for.
  writeToStderr(`profiler: ${message.replace(/\s*[\0-\x1f\x7f-\x9f]+\s*/g, ' ').trim()}\n`);
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** The first line of an error's message, without its full stop. */
export function causeOf(error: unknown): string {
  return String((error as Error | undefined)?.message ?? error).replace(/\.?(\n[^]*)?$/, '');
}
