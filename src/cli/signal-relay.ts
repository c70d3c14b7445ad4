// Passes the signals that `profiler run` gets on to its child, unless the child got them too.
import { type ChildProcess, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

const RELAYED = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR2'] as const;

/** A supervisor may signal each process of a service in turn. We wait this long for it to reach the witness. */
const GRACE_MILLIS = 100;

/**
 * An idle process in our process group, which shows whether a signal went to the whole group, as Ctrl+C does. Node
 * cannot say who a signal was sent to. But if the signal also killed the witness, the child already has it.
 */
class Witness {
  readonly #process = spawn('/bin/sh', ['-c', 'ulimit -c 0; while read -r line; do echo; done'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {},
  });
  readonly #death = new Promise<NodeJS.Signals | null>((resolve) => {
    this.#process.on('exit', (_, signal) => resolve(signal)).on('error', () => resolve(null));
    this.#process.stdin.on('error', () => undefined);
  });

  /** The signal that killed it, or null if it still answers. */
  killedBy(): Promise<NodeJS.Signals | null> {
    const answer = new Promise<null>((resolve) => this.#process.stdout.once('data', () => resolve(null)));
    this.#process.stdin.write('\n');
    return Promise.race([this.#death, answer]);
  }

  dismiss(): void {
    this.#process.kill('SIGKILL');
  }
}

/**
 * Keeps this process alive through signals, and sees that the child gets each exactly once. Call it before the
 * child starts. Returns the function that ends the relay.
 */
export function relaySignals(child: () => ChildProcess | undefined): () => void {
  // A Windows console hands Ctrl+C to every process on it, and there is no other signal to pass on.
  let witness = process.platform === 'win32' ? undefined : new Witness();

  async function relay(signal: NodeJS.Signals, asked: Witness): Promise<void> {
    await sleep(GRACE_MILLIS, undefined, { ref: false });
    const fatal = await asked.killedBy();
    if (fatal !== signal) child()?.kill(signal);
    if (fatal && witness === asked) witness = new Witness();
  }

  const listener = (signal: NodeJS.Signals) => void (witness && relay(signal, witness));
  const signals = witness ? RELAYED : (['SIGINT', 'SIGBREAK'] as const);
  for (const signal of signals) process.on(signal, listener);
  return () => {
    for (const signal of signals) process.off(signal, listener);
    witness?.dismiss();
    witness = undefined;
  };
}
