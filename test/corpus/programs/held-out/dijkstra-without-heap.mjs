const size = 110;
const neighbours = (at) => [at - 1, at + 1, at - size, at + size].filter((to) => to >= 0 && to < size * size);
function closest(costs, isDone) {
  let best = -1;
  for (let at = 0; at < costs.length; at++) { // FIX
    if (!isDone[at] && (best < 0 || costs[at] < costs[best])) best = at; // FIX
  }
  return best;
}
function cheapestWays(start) {
  const costs = new Float64Array(size * size).fill(Infinity);
  const isDone = new Uint8Array(size * size);
  costs[start] = 0;
  for (let step = 0; step < costs.length; step++) {
    const at = closest(costs, isDone); // FIX
    isDone[at] = 1;
    for (const to of neighbours(at)) costs[to] = Math.min(costs[to], costs[at] + 1 + (to % 5));
  }
  return costs;
}
console.log(cheapestWays(0).at(-1));
