// Queues every kind of job. Each function is one case, and prints nothing.
const { pbkdf2, randomBytes } = require('node:crypto');
const dns = require('node:dns');
const fs = require('node:fs');
const { pipeline } = require('node:stream/promises');
const zlib = require('node:zlib');

const bytes = randomBytes(2_000_000);
fs.writeFileSync('data', bytes);

const cases = {
  readWithCallback: (done) => fs.readFile('data', done),
  readWithThen: (done) => fs.promises.readFile('data').then(done),
  makeFolders: (done) => fs.mkdir('a/b/c', { recursive: true }, done),
  gzip: (done) => zlib.gzip(bytes, done),
  lookUp: (done) => dns.lookup('localhost', done),
  derive: (done) => pbkdf2('secret', 'salt', 1, 8, 'sha1', done),
  async statThenPipe(done) {
    await fs.promises.stat('data');
    pipeline(fs.createReadStream('data'), zlib.createGzip(), fs.createWriteStream('packed')).then(done);
  },
  async collectInFlight(done) {
    for (let round = 0; round < 3; round++) {
      const job = fs.promises.access('data');
      globalThis.gc();
      await job;
    }
    done();
  },
  // So many that V8 optimizes these, and inlines them into Node's own callbacks.
  takeTurns(done) {
    let left = 5000;
    const access = () => fs.access('data', stat);
    const stat = () => fs.stat('data', () => (--left > 0 ? access() : done()));
    access();
  },
  readInAFlood(done) {
    let left = 2500;
    const readSmall = () => fs.readFile(__filename, () => (--left > 0 ? readSmall() : done()));
    readSmall();
  },
  // A crowded machine may keep the others too slow for a flood, as each job waits for the last.
  allAtOnce(done) {
    const look = () => fs.promises.lstat('data');
    Promise.all(Array.from({ length: 5000 }, look)).then(done);
  },
};

(async () => {
  for (const run of Object.values(cases)) await new Promise(run);
})();
