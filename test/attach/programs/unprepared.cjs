// Programs that know nothing of the profiler. Each prints "ready", and goes on when SIGUSR2 or a file says so.
const { execSync } = require('node:child_process');
const cluster = require('node:cluster');
const fs = require('node:fs');
const http = require('node:http');
const { isMainThread, Worker, workerData } = require('node:worker_threads');

const say = (line) => fs.writeSync(1, `${line}\n`);
const stayAlive = () => setInterval(() => {}, 2 ** 30);
const inWorker = (scene) => new Worker(__filename, { workerData: scene });

function serve(then = () => {}) {
  const server = http.createServer((request, response) => {
    say(`asked for ${request.url}`);
    response.end();
  });
  server.listen(0, '127.0.0.1', () => {
    say('ready');
    then();
  });
}

function spinUntil(file) {
  while (!fs.existsSync(file));
}

function recurseToTheBrink() {
  try {
    recurseToTheBrink();
  } catch {
    for (let i = 0; i < 1e3; i++) Math.sqrt(i);
  }
}

const SCENES = {
  idle: () => serve(),
  loop: () =>
    serve(() => {
      spinUntil('go'); // loop
      setTimeout(() => say('turned'), 50);
    }),
  regexp: () => serve(() => /^(a+)+$/.test(`${'a'.repeat(60)}!`)), // regexp
  atomics: () => serve(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)), // atomics
  lastMatch: () =>
    serve(() => {
      /(kept)/.test('kept');
      spinUntil('go');
      say(`last match: ${RegExp.$1}`);
    }),
  brink: () =>
    serve(() => {
      for (;;) recurseToTheBrink();
    }),
  listener() {
    // More than one, so that SIGUSR1 is not at the root of libuv's tree.
    for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM', 'SIGUSR2', 'SIGUSR1']) process.on(signal, process.exit);
    serve();
  },
  formerListener() {
    process.on('SIGUSR1', process.exit).off('SIGUSR1', process.exit);
    serve();
  },
  sigprof() {
    process.on('SIGUSR2', () => {
      process.on('SIGPROF', () => say('got SIGPROF'));
      for (const end = Date.now() + 300; Date.now() < end; );
      setTimeout(() => say('listened'), 50);
    });
    serve();
  },
  noDescriptors: () =>
    serve(() => {
      try {
        for (;;) fs.openSync('/dev/null');
      } catch {
        say('ran out');
      }
    }),
  exec: () => serve(() => execSync('sleep 600')),
  read() {
    execSync('mkfifo pipe');
    const fd = fs.openSync('pipe', 'r+');
    serve(() => fs.readSync(fd, Buffer.alloc(1)));
  },
  // Opening a FIFO blocks until it has a writer, and libuv tries again after a signal.
  late() {
    execSync('mkfifo pipe');
    serve(() => {
      fs.openSync('pipe', 'r');
      setTimeout(() => say('turned'), 50);
    });
  },
  longNativeCall() {
    const { pbkdf2Sync } = require('node:crypto');
    const before = process.cpuUsage();
    pbkdf2Sync('', '', 1e5, 32, 'sha256');
    const rounds = Math.round((1e5 * 7e6) / process.cpuUsage(before).user);
    serve(() => {
      pbkdf2Sync('', '', rounds, 32, 'sha256');
      setTimeout(() => say('turned'), 50);
    });
  },
  ownPort() {
    process.debugPort = 0;
    process.title = 'my service';
    serve();
  },
  openElsewhere() {
    require('node:inspector').open(0);
    serve();
  },
  workers() {
    const nesting = inWorker('nesting').on('message', () => say('ready'));
    process.on('SIGUSR2', () => nesting.postMessage(''));
  },
  nesting() {
    const { parentPort } = require('node:worker_threads');
    inWorker('nested').on('online', () => parentPort.postMessage(''));
    parentPort.on('message', () => inWorker('later').on('online', () => say('started')));
  },
  nested: () => spinUntil('never'), // nested
  later: () => spinUntil('never'), // later
  // The workers overlap, or the command could look at a moment when there is none.
  churn: async function replaceWorkers(older = inWorker('waiting')) {
    const worker = inWorker('waiting');
    await new Promise((resolve) => setTimeout(resolve, 100));
    await older.terminate();
    say(fs.existsSync('go') ? 'still churning' : 'ready');
    void replaceWorkers(worker);
  },
  waiting: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  // Each worker is terminated as soon as the debugger has met the workers, when it could be lost.
  terminating() {
    const workers = [1, 2, 3, 4].map(() => inWorker('waiting'));
    const { terminate } = Worker.prototype;
    const watching = setInterval(async () => {
      if (Worker.prototype.terminate === terminate) return;
      clearInterval(watching);
      const later = (index) => new Promise((resolve) => setTimeout(resolve, 45 + 5 * index));
      await Promise.all(workers.map((worker, index) => later(index).then(() => worker.terminate())));
      setTimeout(() => say(`ended, restored: ${Worker.prototype.terminate === terminate}`), 100);
    }, 1);
    stayAlive();
    say('ready');
  },
  withBlockedWorker() {
    const worker = inWorker('blocked');
    process.on('SIGUSR2', () => {
      worker.terminate().then(() => say('ended'));
      fs.writeFileSync('go', '');
    });
    stayAlive();
  },
  blocked: () => execSync('echo ready; until [ -e go ]; do sleep 0.1; done', { stdio: 'inherit' }),
  // V8 keeps what a thread logs while it has a session with a debugger.
  logging() {
    if (isMainThread) require('node:module').register('data:text/javascript,');
    const waiting = setInterval(() => {
      if (!fs.existsSync('go')) return;
      clearInterval(waiting);
      const value = new WeakRef({});
      console.debug(value.deref());
      setTimeout(() => {
        globalThis.gc();
        say(`kept: ${value.deref() !== undefined}`);
      });
    }, 20);
    say('ready');
  },
  loggingWorker: () => void inWorker('logging'),
  exitsOnOpening() {
    process.on('internalMessage', () => process.exit(3));
    serve();
  },
  forksOnOpening() {
    // The shell holds the worker back from going online.
    fs.writeFileSync('late-node', `#!/bin/sh\nuntil [ -e go ]; do sleep 0.05; done\nexec "${process.execPath}" "$@"`, { mode: 0o755 });
    process.execPath = `${process.cwd()}/late-node`;
    cluster.setupPrimary({ inspectPort: 0 });
    process.prependOnceListener('internalMessage', () => {
      cluster.fork({ SCENE: 'clusterWorker' }).on('online', () => setTimeout(() => say('online'), 300));
    });
    serve();
  },
  cluster(workerScenes = ['clusterWorker', 'clusterWorker']) {
    // Otherwise Node counts the workers' ports up from the primary's.
    if (process.debugPort === 0) cluster.setupPrimary({ inspectPort: 0 });
    const fork = (scene) => cluster.fork({ SCENE: scene });
    let waiting = workerScenes.length;
    for (const scene of workerScenes) fork(scene).on('message', () => --waiting || say('ready'));
    cluster.on('exit', (worker) => say(`worker ${worker.id} ended`));
    process.on('SIGUSR2', () => fork('clusterWorker'));
  },
  growingCluster() {
    SCENES.cluster(['tellingWorker']);
    cluster.on('message', (_, message) => message === 'opened' && cluster.fork({ SCENE: 'clusterWorker' }));
  },
  tellingWorker() {
    process.on('internalMessage', ({ cmd }) => cmd === 'NODE_DEBUG_ENABLED' && process.send('opened'));
    SCENES.clusterWorker();
  },
  clusterWithListener: () => SCENES.cluster(['clusterWorker', 'listeningWorker']),
  clusterWorker() {
    stayAlive();
    process.send('');
  },
  listeningWorker() {
    process.on('SIGUSR1', process.exit);
    SCENES.clusterWorker();
  },
};

SCENES[isMainThread ? (process.env.SCENE ?? process.argv[2]) : workerData]();
