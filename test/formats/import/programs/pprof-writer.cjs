// Profiles the same work with a real pprof writer, and saves the file: `node pprof-writer.cjs WRITER OUTPUT`.
const { writeFileSync } = require('node:fs');
const { setTimeout } = require('node:timers/promises');

function compute(ms) {
  const kept = [];
  for (const end = Date.now() + ms; Date.now() < end;) kept.push({ end });
}

function block(ms) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

async function work() {
  for (let round = 0; round < 3; round++) {
    compute(100);
    block(100);
    await setTimeout(300);
  }
}

const WRITERS = {
  async datadog() {
    const { time, encode } = require('@datadog/pprof');
    time.start({ intervalMicros: 10_000, withContexts: true, collectCpuTime: true });
    await work();
    return encode(time.stop(false, () => ({ tenant: 'a' })));
  },
  async pyroscope() {
    const pyroscope = require('@pyroscope/nodejs').default;
    const { createServer } = require('node:http');
    let received;
    const server = createServer(async (request, response) => {
      received = Buffer.concat(await request.toArray());
      response.end();
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve).unref());
    const serverAddress = `http://127.0.0.1:${server.address().port}`;
    pyroscope.init({ appName: 'shop', serverAddress, wall: { collectCpuTime: true } });
    pyroscope.startWallProfiling();
    await work();
    await pyroscope.stopWallProfiling();
    return received;
  },
  async heap() {
    const { heap, encode } = require('@datadog/pprof');
    heap.start(4096, 16);
    compute(20);
    return encode(heap.profile());
  },
};

WRITERS[process.argv[2]]().then((bytes) => writeFileSync(process.argv[3], bytes));
