function distance(a, b) {
  const [dx, dy] = [a.x - b.x, a.y - b.y];
  return Math.sqrt(dx * dx + dy * dy);
}
function main() {
  const towns = Array.from({ length: 9000 }, (_, i) => ({ x: (i * 7919) % 1009, y: (i * 31) % 997 }));
  let near = 0;
  for (const a of towns) { // FIX
    for (const b of towns) { // FIX
      if (distance(a, b) < 5) near++; // FIX
    }
  }
  console.log(near);
}
main();
