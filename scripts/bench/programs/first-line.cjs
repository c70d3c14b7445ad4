// Prints the time of its first line, on a clock that all processes share, and the CPU time used until then.
const [now, { user, system }] = [process.hrtime.bigint(), process.cpuUsage()];

console.log(JSON.stringify({ at: Number(now) / 1e6, cpuMs: (user + system) / 1000 }));
