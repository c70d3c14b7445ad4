const stations = Array.from({ length: 5000 }, (_, code) => ({ code, x: code % 71 }));
function station(code) {
  return stations.find( // FIX
    (one) => one.code === code,
  );
}
function lengthOf(trip) {
  const from = station(trip.from); // FIX
  const to = station(trip.to); // FIX
  return Math.abs(from.x - to.x);
}
let total = 0;
for (let i = 0; i < 25000; i++) total += lengthOf({ from: (i * 7) % 5000, to: (i * 13) % 5000 });
console.log(total);
