// Real text to work on: Fastify's source and its manual.
const { readdirSync, readFileSync } = require('node:fs');
const { dirname, join } = require('node:path');

function textsIn(folder) {
  const path = join(dirname(require.resolve('fastify')), folder);
  return readdirSync(path).map((name) => readFileSync(join(path, name), 'utf8'));
}

exports.scripts = () => textsIn('lib');
exports.manualPages = () => textsIn('docs/Reference');

exports.orders = (length) =>
  Array.from({ length }, (_, id) => ({
    id,
    customer: `Customer ${(id * 7919) % 1000} <c${id % 97}@example.com>`,
    items: Array.from({ length: 1 + (id % 7) }, (_, at) => ({
      sku: `sku-${(id * at) % 311}`,
      cents: id % 990,
    })),
  }));
