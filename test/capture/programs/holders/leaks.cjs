// Leaks in many ways at once. The name of each allocating function says how.
const { EventEmitter } = require('node:events');
const { randomUUID } = require('node:crypto');

const uploads = new Map();
const seen = new Set();
const byObject = new Map();
const rows = [];
const files = new Map();
const sessions = {};
const fewSessions = {};
const bus = new EventEmitter().setMaxListeners(0);
const never = new Promise(() => {});
let log = null;
let chain = null;
let text = '';

// Nearer to the roots than the array that really holds the objects.
globalThis.weakKeys = new WeakMap();
globalThis.weakMembers = new WeakSet();
globalThis.weakRefs = [];
const owners = { deep: { deeper: { deepest: [] } } };

globalThis.registry = [];
exports.exported = [];

class Store {
  items = [];
  #hidden = [];
  hide(item) {
    this.#hidden.push(item);
  }
}
const store = new Store();

process.setMaxListeners(0);
let next = 0;
const later = [];
const ways = {
  inMap: () => uploads.set(`secret-key-${next++}`, new Array(2000).fill(0)),
  inSet: () => seen.add(new Array(2000).fill(0)),
  asMapKey: () => byObject.set(new Array(2000).fill(0), 1),
  inArray: () => rows.push(new Array(2000).fill(0)),
  inGlobal: () => globalThis.registry.push(new Array(2000).fill(0)),
  inExports: () => module.exports.exported.push(new Array(2000).fill(0)),
  inField: () => store.items.push(new Array(2000).fill(0)),
  inPrivateField: () => store.hide(new Array(2000).fill(0)),
  inBuffers: () => files.set(next++, Buffer.alloc(16000)),
  inDictionary: () => (sessions[`secret${randomUUID().slice(0, 8)}`] = new Array(2000).fill(0)),
  inFastObject: () => (fewSessions[['secret', next++ % 2].join('')] ??= []).push(new Array(2000).fill(0)),
  inList: () => (log = { before: log, entry: new Array(2000).fill(0) }),
  inLongerList: () => (chain = { link: [chain], entry: new Array(2000).fill(0) }),
  inString: () => (text += Buffer.alloc(4000, 'a').toString('hex')),
  inListener() {
    const payload = new Array(2000).fill(0);
    bus.on('stockMoved', () => payload);
  },
  onProcess: () => process.on('reload', Object.bind(null, new Array(2000).fill(0))),
  inTimer() {
    const payload = new Array(2000).fill(0);
    setInterval(() => payload, 1e6).unref();
  },
  inReaction() {
    const payload = new Array(2000).fill(0);
    void never.then(() => payload);
  },
  behindWeakReferences() {
    const owner = new Array(2000).fill(0);
    owners.deep.deeper.deepest.push(owner);
    globalThis.weakKeys.set(owner, 1);
    globalThis.weakMembers.add(owner);
    globalThis.weakRefs.push(new WeakRef(owner));
  },
  asWeakMapValue() {
    const key = {};
    later.push(key);
    globalThis.weakKeys.set(key, new Array(2000).fill(0));
  },
};

let newest = null;
function inLongList() {
  newest = { before: newest };
}

// A pending timer keeps this call, and with it the variables of this file.
async function main() {
  const kept = [];
  const inLocal = (list) => list.push(new Array(2000).fill(0));
  for (let round = 0; round < 40; round++) {
    for (const way of Object.values(ways)) way();
    inLocal(kept);
  }
  for (let round = 0; round < 200_000; round++) inLongList();
  await new Promise((resolve) => setTimeout(resolve, 1e6).unref());
  return kept;
}
void main();
