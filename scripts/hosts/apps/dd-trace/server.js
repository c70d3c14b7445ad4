const { setTimeout: sleep } = require('node:timers/promises');
const tracer = require('dd-trace');
const express = require('express');
const { checksum } = require('./checksum');

const app = express();
app.get('/users/:id', async (request, response) => {
  await sleep(5);
  const sum = tracer.trace('sum', () => checksum(request.params.id));
  // The trace that the caller named must have been carried across the await.
  response.json({ sum, trace: tracer.scope().active()?.context().toTraceId() });
});

const server = app.listen(process.env.PORT, '127.0.0.1');
process.on('SIGTERM', () => server.close());
