// An Express service under dd-trace's preload, with its tracer and its own sampling profiler on.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** Everything else that it would send, or ask for. */
const SWITCHED_OFF = [
  'DD_CRASHTRACKING_ENABLED',
  'DD_FEATURE_FLAGS_ENABLED',
  'DD_INSTRUMENTATION_TELEMETRY_ENABLED',
  'DD_REMOTE_CONFIGURATION_ENABLED',
  'DD_RUNTIME_METRICS_ENABLED',
  'DD_TRACE_STARTUP_LOGS',
];

/** Stands in for Datadog's agent, and counts what it is sent. */
async function startAgent() {
  const received = { requestSpans: 0, hasProfile: false };
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => '');
    // MessagePack keeps the name of each span as plain text.
    if (request.url.endsWith('/traces')) received.requestSpans += body.split('express.request').length - 1;
    received.hasProfile ||= request.url.startsWith('/profiling/') && body.includes('wall.pprof');
    response.end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, received, url: `http://127.0.0.1:${server.address().port}` };
}

export const ddTrace = {
  app: 'dd-trace',
  packages: ['dd-trace', 'express'],
  oldestMajor: 22,
  env: { ...Object.fromEntries(SWITCHED_OFF.map((name) => [name, 'false'])), DD_PROFILING_ENABLED: 'true' },
  async drive(trial) {
    const agent = await startAgent();
    try {
      const command = (flags) => ({
        words: ['node', ...flags, 'server.js'],
        env: { NODE_OPTIONS: '--require dd-trace/init', DD_TRACE_AGENT_URL: agent.url },
      });
      const host = await trial.serve('service', command, { file: 'app/server.js', route: 'GET /users/:id' });
      for (const id of ['1', '2', '3']) {
        await trial.request(`/users/${id}`, {
          headers: { 'x-datadog-trace-id': `70${id}`, 'x-datadog-parent-id': id },
        });
      }
      await trial.stop(host);
      trial.observe('what the agent received', JSON.stringify(agent.received));
    } finally {
      agent.server.close();
    }
  },
  plain: {
    'response to /users/3': /"trace":"703"/,
    'what the agent received': /"requestSpans":3,"hasProfile":true/,
    'service status': /^0$/,
  },
};
