// With a limit on memory, Jest runs even one file in a child process.
module.exports = { maxWorkers: 2, workerIdleMemoryLimit: '2GB', testTimeout: 300_000, watchman: false };
