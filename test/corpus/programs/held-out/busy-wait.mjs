function pause(ms) {
  const until = Date.now() + ms;
  while (Date.now() < until); // FIX
}
async function send(batch) {
  await Promise.resolve();
  pause(10); // FIX
  return batch.length;
}
let sent = 0;
for (let i = 0; i < 35; i++) sent += await send([i]);
console.log(sent);
