// A Fastify service under the real OpenTelemetry SDK. Request N does all its work in functions whose names end in N, so a
// sample's stack tells whose it is. It prints its port, and at the end the spans that the SDK exported.
const { pbkdf2 } = require('node:crypto');
const { readFile } = require('node:fs/promises');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');
const FastifyInstrumentation = require('@fastify/otel');
const { HttpInstrumentation } = require('@opentelemetry/instrumentation-http');
const { BatchSpanProcessor, NodeTracerProvider } = require('@opentelemetry/sdk-trace-node');

const IN_FLIGHT = 50;
const SLOW_REQUEST = 57;

const named = (name, parameters, body) => new Function(`return function ${name}(${parameters}) { ${body} }`)();
const SPIN = 'for (const end = performance.now() + ms; performance.now() < end; ) globalThis.kept = new Array(99);';

const exported = [];
const exporter = {
  export(spans, done) {
    exported.push(...spans.map((span) => ({ name: span.name, ...span.spanContext() })));
    done({ code: 0 });
  },
  shutdown: async () => {},
};
const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
provider.register();
new HttpInstrumentation().setTracerProvider(provider);
const instrumentation = new FastifyInstrumentation();
instrumentation.setTracerProvider(provider);
const tracer = provider.getTracer('service');

let waiting = [];
/** Resolves for all of them at once, in the context of the last to come. */
function allInFlight() {
  return new Promise((resolve) => {
    if (waiting.push(resolve) < IN_FLIGHT) return;
    for (const one of waiting) one();
    waiting = [];
  });
}

async function handle({ body: { number } }) {
  const ms = number === SLOW_REQUEST ? 30 : 0.5;
  const [work, render] = [named(`work${number}`, 'ms', SPIN), named(`render${number}`, 'ms', SPIN)];
  const hash = named(`hash${number}`, 'queue, ms', "return queue('a', 'b', 4000 * ms, 8, 'sha1');");
  work(ms);
  await allInFlight();
  work(ms);
  await sleep(number % 5);
  work(ms);
  await readFile(__filename);
  await tracer.startActiveSpan('render', async (span) => {
    await hash(promisify(pbkdf2), ms);
    await new Promise((resolve) => setImmediate(() => resolve(render(ms))));
    span.end();
  });
  work(ms);
  return {};
}

async function serve() {
  const app = require('fastify')();
  await app.register(instrumentation.plugin());
  app.post('/orders/:id', handle);
  await app.listen({ host: '127.0.0.1', port: 0 });
  console.log(`port ${app.server.address().port}`);
  await new Promise((resolve) => process.once('SIGUSR2', resolve));
  await app.close();
  await provider.shutdown();
  console.log(JSON.stringify(exported));
}

void serve();
