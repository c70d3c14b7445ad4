const readings = Array.from({ length: 40000 }, (_, i) => Math.sin(i));
function mean(values) {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum / values.length;
}
function smooth(values, width) {
  return values.map((_, at) => {
    return mean(values.slice(Math.max(0, at - width), at + 1)); // FIX
  });
}
console.log(smooth(readings, 3000).length);
