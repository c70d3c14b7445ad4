import { Agent, request } from 'node:http';

const TICK_MILLIS = 10;
const MOST_OPEN = 200;

/** Sends requests at a fixed rate, whatever the answers' pace. Returns the function that ends it and gives counts. */
export function startLoad(port, perSecond) {
  const agent = new Agent({ keepAlive: true, maxSockets: 16, scheduling: 'fifo' });
  const counts = { answered: 0, failed: 0, skipped: 0 };
  const startedAt = performance.now();
  let [due, open, state] = [0, 0, 1];
  const draw = (below) => (state = (state * 48271) % 2147483647) % below;

  function send() {
    const route = ['orders', 'orders', 'search', 'checkout'][draw(4)];
    const body = route === 'checkout' ? JSON.stringify({ coupon: `c${draw(1000)}` }) : undefined;
    const headers = { 'x-tenant': `tenant-${draw(20)}`, ...(body && { 'content-type': 'application/json' }) };
    const options = { host: '127.0.0.1', port, agent, headers, method: body ? 'POST' : 'GET' };
    const finish = (outcome) => {
      open--;
      counts[outcome]++;
    };
    open++;
    request({ ...options, path: `/${route}/${draw(1e6)}` }, (response) =>
      response.resume().on('close', () => finish(response.statusCode === 200 ? 'answered' : 'failed')),
    )
      .on('error', () => finish('failed'))
      .end(body);
  }

  const timer = setInterval(() => {
    for (; due < ((performance.now() - startedAt) * perSecond) / 1000; due++) {
      if (open < MOST_OPEN) send();
      else counts.skipped++;
    }
  }, TICK_MILLIS);
  return async () => {
    clearInterval(timer);
    for (let waits = 0; open > 0 && waits < 100; waits++)
      await new Promise((resolve) => setTimeout(resolve, 100));
    agent.destroy();
    return { ...counts, failed: counts.failed + open };
  };
}
