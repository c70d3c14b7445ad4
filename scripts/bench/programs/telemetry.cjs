// OpenTelemetry as a service sets it up: every request is recorded, and its spans go in batches to an exporter that drops them.
const FastifyInstrumentation = require('@fastify/otel');
const { HttpInstrumentation } = require('@opentelemetry/instrumentation-http');
const { BatchSpanProcessor, NodeTracerProvider } = require('@opentelemetry/sdk-trace-node');

const exporter = { export: (_spans, done) => done({ code: 0 }), shutdown: async () => {} };
const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
provider.register();
new HttpInstrumentation().setTracerProvider(provider);
new FastifyInstrumentation({ registerOnInitialization: true }).setTracerProvider(provider);
