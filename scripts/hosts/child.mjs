import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

/** Only a hang should reach this, even on a crowded machine. */
export const PATIENCE_MILLIS = 300_000;
export const POLL_MILLIS = 25;

/** A command whose output is kept. It has no terminal, so that it acts as it would in CI. */
export class Child {
  stdout = '';
  stderr = '';
  /** The exit code or the signal, once every process that holds the output has ended. */
  status;

  constructor(name, [command, ...args], options) {
    this.name = name;
    this.process = spawn(command, args, { ...options, detached: true });
    for (const stream of ['stdout', 'stderr']) {
      this.process[stream].setEncoding('utf8').on('data', (text) => (this[stream] += text));
    }
    // Both failures show in the status.
    this.process.on('error', (error) => (this.stderr += error.message));
    this.process.stdin.on('error', () => {});
    this.process.on('close', (code, signal) => (this.status = code ?? signal));
  }

  /** Waits for `isSo`. Throws if the command ends first. */
  async until(what, isSo) {
    for (const deadline = Date.now() + PATIENCE_MILLIS; Date.now() < deadline; await sleep(POLL_MILLIS)) {
      const hadEnded = this.status !== undefined;
      if (await isSo()) return;
      if (hadEnded) throw new Error(`${this.name} ended with ${this.status} before ${what}`);
    }
    throw new Error(`${this.name} hung before ${what}`);
  }

  ended() {
    return this.until('its end', () => this.status !== undefined);
  }

  /** Ends the command, and stops reading what its children write. */
  dispose() {
    this.process.kill('SIGKILL');
    this.process.stdout.destroy();
    this.process.stderr.destroy();
  }
}
