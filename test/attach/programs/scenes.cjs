// Processes to attach to. Each prints "ready" and then runs until it is killed.
const { execSync } = require('node:child_process');
const cluster = require('node:cluster');
const fs = require('node:fs');
const { isMainThread, Worker, workerData } = require('node:worker_threads');

const ready = () => fs.writeSync(1, 'ready\n');
const stayAlive = () => setInterval(() => {}, 2 ** 30);
const onCue = (act) => process.on('SIGUSR2', act);
const inWorker = (scene) => new Worker(__filename, { workerData: scene });

function findRoot(node) {
  while (node.parent) node = node.parent;
  return node;
}

function serveForever() {
  const node = {};
  node.parent = { parent: node };
  return findRoot(node); // endless
}

function computeBriefly() {
  let x = 1;
  for (let i = 0; i < 1e7; i++) x = Math.sqrt(x + i);
  return x;
}

const SCENES = {
  endless() {
    setTimeout(() => {
      ready();
      serveForever();
    });
  },
  exec() {
    execSync('echo ready; exec sleep 600', { stdio: 'inherit' }); // exec
  },
  read() {
    execSync('mkfifo pipe');
    const fd = fs.openSync('pipe', 'r+');
    ready();
    fs.readSync(fd, Buffer.alloc(1)); // read
  },
  regexp() {
    ready();
    /^(a+)+$/.test(`${'a'.repeat(60)}!`); // regexp
  },
  idle() {
    stayAlive();
    setTimeout(ready);
  },
  hostile() {
    ready();
    const source = "for (;;) JSON.stringify('\x1b]0;title\x07\x1b[2J\u202e漢字');";
    require('node:vm').runInThisContext(source, { filename: 'evil\x1b[31m\n.js' });
  },
  workers() {
    inWorker('waitInWorker');
    onCue(() => inWorker('computeInWorker').on('exit', () => console.log('worker ended')));
  },
  waitInWorker() {
    ready();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  },
  computeInWorker: computeBriefly,
  cluster() {
    if (cluster.isWorker) return SCENES.idle();
    cluster.fork();
    onCue(() => cluster.fork());
  },
  exits() {
    SCENES.idle();
    onCue(() => process.exit(computeBriefly() && 7));
  },
  ends() {
    const timer = stayAlive();
    onCue(() => computeBriefly() && clearInterval(timer));
    ready();
  },
  dropsPrivileges() {
    process.setuid(54321);
    SCENES.idle();
  },
  runsOutOfDescriptors() {
    stayAlive();
    try {
      for (;;) fs.openSync('/dev/null');
    } catch {
      ready();
      serveForever();
    }
  },
  listsChildDescriptors() {
    SCENES.idle();
    onCue(() => console.log(`${execSync('ls -l /proc/self/fd/ </dev/null 2>&1 | cat')}listed`));
  },
};

SCENES[isMainThread ? process.argv[2] : workerData]();
