// A service whose routes ask a backend in each of the usual ways, and a client that calls each route a few times.
const http = require('node:http');
const { once } = require('node:events');

const { track } = require('../../../dist');

const agent = new http.Agent({ keepAlive: true });
const get = (server, path) =>
  new Promise((resolve, reject) => {
    const request = http.get({ host: '127.0.0.1', port: server.address().port, path, agent });
    request.on('error', reject).on('response', (response) => response.resume().on('end', resolve));
  });

const backend = http.createServer((request, response) => {
  setTimeout(() => response.end('[]'), Number(request.url.slice(1)));
});

async function query(millis) {
  await get(backend, `/${millis}`);
}

async function loadOne() {
  await query(30);
}

const routes = {
  async loop(count) {
    await query(1);
    for (let item = 0; item < count; item++) await query(5);
  },
  async single() {
    await query(100);
  },
  async together(count) {
    await Promise.all(Array.from({ length: count }, loadOne));
  },
  async mixed(count) {
    for (let item = 0; item < count; item++) await query(8);
    await query(400);
  },
};

for (const name of Object.keys(routes)) routes[name] = track(name, routes[name]);

const service = http.createServer(async (request, response) => {
  const { pathname, search } = new URL(request.url, 'http://service');
  await routes[pathname.slice(1)](Number(search.slice(1)));
  response.end();
});

async function main() {
  await Promise.all([backend, service].map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  const paths = ['/loop?10', '/loop?10', '/loop?10', '/loop?200', '/single', '/together?12', '/mixed?6'];
  for (const path of paths) await get(service, path);
  agent.destroy();
  backend.close();
  service.close();
}

void main();
