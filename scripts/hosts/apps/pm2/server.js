const { createServer } = require('node:http');
const { checksum } = require('./checksum');

const release = process.env.RELEASE;
const server = createServer((request, response) => {
  const sum = checksum(request.url);
  response.end(JSON.stringify({ release, instance: process.env.NODE_APP_INSTANCE, sum }));
});

server.listen(process.env.PORT, '127.0.0.1', () => {
  console.log(`release ${release} is up`);
  process.send('ready');
});
process.on('SIGINT', () => server.close(() => process.exit(0)));
