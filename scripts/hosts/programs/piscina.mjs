// A pool of worker threads, one of which is terminated in the middle of a task.
export const piscina = {
  app: 'piscina',
  packages: ['piscina'],
  // A V8 flag is one that a worker's `execArgv` may not hold.
  drive: (trial) => trial.run('pool', ['--max-old-space-size=512', 'pool.js'], { file: 'app/task.js' }),
  plain: { 'pool stdout': /the task failed\nAbortError\n\{ sum: \d+ \}/, 'pool status': /^0$/ },
};
