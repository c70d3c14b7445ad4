module.exports = {
  apps: [
    {
      name: 'web',
      script: 'server.js',
      exec_mode: 'cluster',
      instances: 2,
      node_args: process.env.APP_NODE_FLAGS,
      wait_ready: true,
      // The defaults are short enough for a crowded machine to miss.
      listen_timeout: 300_000,
      kill_timeout: 300_000,
    },
  ],
};
