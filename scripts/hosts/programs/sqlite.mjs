// An Express service that writes while another process holds the database's lock.
import { setTimeout as sleep } from 'node:timers/promises';

/** Well short of the busy timeout, and well past it if signals cut SQLite's sleeps short. */
const HOLD_MILLIS = 1000;

async function writeWhileLocked(trial, service, driver) {
  const holder = trial.spawn('the lock holder', ['node', 'hold-lock.js']);
  await holder.until('it had the lock', () => holder.stdout.includes('locked'));
  const release = async () => {
    await service.until('it wrote', () => service.stdout.includes(`writing with ${driver}`));
    await sleep(HOLD_MILLIS);
    holder.process.stdin.end();
    await holder.ended();
  };
  await Promise.all([trial.request(`/orders/${driver}`, { method: 'POST' }), release()]);
}

export const sqlite = {
  app: 'sqlite',
  packages: ['better-sqlite3', 'express'],
  oldestMajor: 22,
  async drive(trial) {
    const host = await trial.serve('service', ['server.js'], {
      file: 'app/server.js',
      route: 'POST /orders/:driver',
    });
    for (const driver of ['better-sqlite3', 'node-sqlite']) await writeWhileLocked(trial, host.child, driver);
    await trial.request('/orders');
    await trial.stop(host);
  },
  plain: { 'response to /orders': /holder.*better-sqlite3.*holder.*node-sqlite/, 'service status': /^0$/ },
};
