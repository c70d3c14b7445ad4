function drain(size) {
  const pending = Array.from({ length: size }, (_, id) => ({ id }));
  let sum = 0;
  for (const job of pending) {
    sum += job.id;
  }
  return sum;
}
console.log(drain(24000));
