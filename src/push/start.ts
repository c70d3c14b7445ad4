// All that pushing does in the profiled process: it starts the uploader, and repeats what that says.
import { type ChildProcess, spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { constants, setPriority } from 'node:os';
import { resolve } from 'node:path';
import { clearTimeout, setTimeout } from 'node:timers';
import { causeOf, say } from '../sampling/messages';
import { sideProcess } from '../sampling/side-process';
import type { Destination, PushSettings } from './settings';

export interface PushedRun {
  readonly folder: string;
  /** The `run` in the descriptions of its streams. */
  readonly run: string;
  /** The folder is only a queue: files go once they are sent, and the folder at the end. */
  readonly isTemporary: boolean;
}

/** The one line of JSON on the uploader's stdin, whose end then says that the root of the run has ended. */
export interface Orders extends PushedRun, Pick<PushSettings, 'service' | 'labels'> {
  readonly destination: Destination;
}

/** What it takes to reach and trust a server. The host's other variables stay with it. */
const PASSED_VARIABLES =
  /^(NODE_EXTRA_CA_CERTS|NODE_USE_(SYSTEM_CA|ENV_PROXY)|SSL_CERT_(FILE|DIR)|OPENSSL_CONF|(HTTPS?|NO)_PROXY|RES_OPTIONS|LOCALDOMAIN)$/i;
const PASSED_FLAGS = /^--use-(openssl-ca|system-ca|env-proxy)$/;
const OWN_FLAGS = ['--max-old-space-size=512', '--max-semi-space-size=2', '--v8-pool-size=1', '--expose-gc'];

const MOST_RESTARTS = 5;
const FIRST_RESTART_MILLIS = 1000;
/** An uploader that lived this long was not failing to start. */
const HEALTHY_MILLIS = 600_000;

function spawnUploader(): ChildProcess {
  const hostFlags = [...process.execArgv, ...(process.env.NODE_OPTIONS?.split(/\s+/) ?? [])];
  const flags = [...OWN_FLAGS, ...hostFlags.filter((flag) => PASSED_FLAGS.test(flag))];
  const { args, options } = sideProcess('push/uploader.js', flags, PASSED_VARIABLES);
  // Its own session, so that Ctrl+C leaves it to send the last files.
  return spawn(process.execPath, args, { ...options, detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
}

function detach(child: ChildProcess, orders: Orders): void {
  child.unref();
  // Without a pid it did not start, and an error event follows.
  if (child.pid === undefined) return;
  for (const pipe of [child.stdin, child.stdout] as Socket[]) pipe.on('error', () => undefined).unref();
  child.stdin?.write(`${JSON.stringify(orders)}\n`);
  child.stdout?.setEncoding('utf8').on('data', (lines: string) => {
    for (const line of lines.split('\n')) if (line !== '') say(line);
  });
  try {
    setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // The host's own priority is lower still.
  }
}

/** Never throws, and never keeps the process alive. `stop` returns at once, and says that the run has ended. */
export function startPush(settings: PushSettings, pushed: PushedRun): { stop(): void } {
  const { service, labels } = settings;
  const orders: Orders = {
    run: pushed.run,
    folder: resolve(pushed.folder),
    isTemporary: pushed.isTemporary,
    service,
    labels,
    destination: settings.destination(),
  };
  let uploader: ChildProcess | undefined;
  let restart: NodeJS.Timeout | undefined;
  let restarts = 0;
  let isStopped = false;

  function giveUp(cause: string): void {
    say(`Nothing more is pushed, as ${cause}. \`profiler push\` can send the files in ${orders.folder}.`);
  }

  function afterDeath(cause: string, livedMillis: number): void {
    uploader = undefined;
    if (isStopped) return;
    if (livedMillis > HEALTHY_MILLIS) restarts = 0;
    if (restarts === MOST_RESTARTS)
      return giveUp(`the uploader ended ${restarts + 1} times in a row (${cause})`);
    const millis = FIRST_RESTART_MILLIS * 2 ** restarts++;
    say(`The process that pushes profiles ended (${cause}). It starts again in ${millis / 1000} s.`);
    restart = setTimeout(launch, millis).unref();
  }

  function launch(): void {
    restart = undefined;
    const startedAt = performance.now();
    try {
      const child = (uploader = spawnUploader());
      const onDeath = (cause: string) =>
        uploader === child && afterDeath(cause, performance.now() - startedAt);
      child.on('error', (error) => onDeath(causeOf(error)));
      child.on('exit', (code, signal) => onDeath(signal ?? `exit code ${code}`));
      detach(child, orders);
    } catch (error) {
      giveUp(`the uploader cannot start: ${causeOf(error)}`);
    }
  }

  launch();
  return {
    stop() {
      if (isStopped) return;
      isStopped = true;
      if (restart) {
        clearTimeout(restart);
        launch();
      }
      if (uploader) return void uploader.stdin?.destroy();
      try {
        if (orders.isTemporary) rmSync(orders.folder, { recursive: true, force: true });
      } catch {
        // It stays among the system's temporary files.
      }
    },
  };
}
