// A plain server. A request for /loop or /regexp is answered, and then sticks the process for good.
const { createServer } = require('node:http');

function findRoot(node) {
  while (node.parent) node = node.parent;
  return node;
}

const STATES = {
  '/idle'() {},
  '/loop'() {
    const node = {};
    node.parent = { parent: node };
    findRoot(node);
  },
  '/regexp': () => /^(a+)+$/.test(`${'a'.repeat(60)}!`),
};

const server = createServer((request, response) => response.end(STATES[request.url]));
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
