// Work that allocates a known number of bytes. An object takes 24 bytes, and 8 for each property.
const ring = new Array(64).fill(null);

const narrow = (i) => ({ a: i, b: i, c: i, d: i, e: i }); // narrow
const wide = (i) => ({ a: i, b: i, c: i, d: i, e: i, f: i, g: i, h: i, i, j: i, k: i, l: i, m: i }); // wide

/** A round allocates 64 bytes in `narrow`, 128 in `wide` and 40 here. */
function threeSites(rounds) {
  for (let i = 0; i < rounds; i++) {
    ring[i & 15] = narrow(i); // callsNarrow
    ring[16 + (i & 15)] = wide(i); // callsWide
    ring[32 + (i & 15)] = { x: i, y: i }; // own
  }
}

/** Allocates this many bytes, and keeps none. */
function discard(bytes) {
  for (let i = 0; i < bytes / 64; i++) ring[i & 15] = narrow(i);
}

const kept = [];

/** Allocates this many bytes, and keeps all. */
function keep(bytes) {
  let last = null;
  for (let i = 0; i < bytes / 64; i++) last = { last, b: i, c: i, d: i, e: i }; // keep
  kept.push(last);
}

module.exports = { discard, keep, threeSites };
