// The process that start.ts spawns. It outlives the run by a few seconds, to send the last files.
import { rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { drain } from './drain';
import { Queue } from './queue';
import type { Orders } from './start';

/** A child that the root started with its last breath gets this long to begin its first file. */
const LINGER_MILLIS = 2000;
const PATIENCE_MILLIS = 5000;
const LONGEST_END_MILLIS = 30_000;
/** A supervisor signals all of a service's processes at once, and the others have yet to write their last files. */
const AFTER_SIGNAL_MILLIS = 5000;

let signalledAt = Infinity;
let isRootGone = false;

// Unlike process.stdout, a socket never blocks.
const host = new Socket({ fd: 1, readable: false }).on('error', () => undefined);

function say(message: string): void {
  if (host.writable && host.writableLength === 0) host.write(`${message.replace(/\p{Cc}/gu, ' ')}\n`);
}

async function upload({ folder, run, isTemporary, destination, service, labels }: Orders): Promise<void> {
  const settings = { service, labels, destination: () => destination };
  const queue = new Queue({
    folder,
    settings,
    own: { run, isTemporary },
  });
  let aliveAt = performance.now();
  await drain(queue, {
    origin: new URL(destination.url).origin,
    hasEnded() {
      const now = performance.now();
      if (!isRootGone || queue.hasLiveWriter()) aliveAt = now;
      return now - aliveAt >= LINGER_MILLIS || now - signalledAt >= AFTER_SIGNAL_MILLIS;
    },
    patienceMillis: PATIENCE_MILLIS,
    longestEndMillis: LONGEST_END_MILLIS,
    say,
  });
  if (isTemporary && isRootGone && !queue.hasLiveWriter()) rmSync(folder, { recursive: true, force: true });
  process.exit(0);
}

for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) {
  process.on(signal, () => (signalledAt = Math.min(signalledAt, performance.now())));
}
// Node would open its inspector, and this process holds credentials.
process.on('SIGUSR1', () => undefined);
process.on('uncaughtException', (error: NodeJS.ErrnoException) => {
  // Not its message, which could hold a part of the orders.
  say(`The process that pushes profiles failed with ${error.code ?? error.name}.`);
  process.exit(1);
});
try {
  // When memory runs out, the kernel should take this process and not the service.
  writeFileSync('/proc/self/oom_score_adj', '1000');
} catch {
  // Only Linux has it.
}

let orders = '';
process.stdin
  .setEncoding('utf8')
  .on('data', (text: string) => (orders += text).endsWith('\n') && void upload(JSON.parse(orders) as Orders))
  .on('error', () => undefined)
  .on('close', () => (isRootGone = true));
