// Prints its port, and serves until its stdin ends.
const fastify = require('fastify');
const { audit } = require('./audit.cjs');
const { orders } = require('./inputs.cjs');

const all = orders(3000);
const findOrders = async (user) => (await all).filter(({ customer }) => customer.includes(`<c${user}@`));
const app = fastify();

app.get('/users/:id', async ({ params }) => {
  const found = structuredClone(await findOrders(params.id));
  audit(params.id);
  return { orders: found.sort((a, b) => a.customer.localeCompare(b.customer)) };
});
app.listen({ host: '127.0.0.1', port: 0 }).then(() => console.log(app.server.address().port));
process.stdin.resume().on('end', () => process.exit());
