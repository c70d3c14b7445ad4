import { type RunningChild, start } from '../../../support/children';
import { type Files, makeFolder, removeFolder } from '../../../support/folders';

const LONGEST_SESSION_MS = 1_800_000;

/** The programs that make up one browser, with a home folder of their own. */
export class Programs {
  readonly home: string;
  readonly #children: RunningChild[] = [];

  constructor(files: Files) {
    this.home = makeFolder(files);
  }

  start(command: string, args: string[], env?: NodeJS.ProcessEnv): RunningChild {
    const options = { env: { HOME: this.home, ...env }, detached: true, timeoutMs: LONGEST_SESSION_MS };
    this.#children.unshift(start(command, args, options));
    return this.#children[0];
  }

  async stop(): Promise<void> {
    for (const { process: child, ended } of this.#children) {
      // A browser's helpers are in its process group.
      if (child.pid !== undefined && (child.exitCode ?? child.signalCode) === null) process.kill(-child.pid);
      await ended.catch(() => undefined);
    }
    removeFolder(this.home);
  }
}
