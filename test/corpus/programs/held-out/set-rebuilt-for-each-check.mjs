const blocked = Array.from({ length: 1500 }, (_, i) => `10.0.${i >> 8}.${i & 255}`);
const guard = {
  allows(address) {
    const lookup = new Set(blocked); // FIX
    return !lookup.has(address);
  },
};
const requests = Array.from({ length: 7000 }, (_, i) => ({ address: `10.0.${i % 9}.${i % 250}` }));
console.log(requests.filter(({ address }) => guard.allows(address)).length);
