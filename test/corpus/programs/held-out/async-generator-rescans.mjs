const jobs = Array.from({ length: 14000 }, (_, id) => ({ id, isDone: false }));
async function* pending() {
  for (;;) {
    const job = jobs.find( // FIX
      (one) => !one.isDone,
    );
    if (!job) return;
    yield job;
  }
}
let done = 0;
for await (const job of pending()) {
  job.isDone = true;
  done++;
}
console.log(done);
