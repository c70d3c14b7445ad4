function drain(size) {
  const pending = Array.from({ length: size }, (_, id) => ({ id, payload: new Array(100).fill(id) }));
  let sum = 0;
  while (pending.length > 0) {
    const job = pending.shift(); // FIX
    sum += job.id;
  }
  return sum;
}
console.log(drain(22000));
