const { readdirSync } = require('node:fs');
const http = require('node:http');
const server = http.createServer((request, response) => {
  const names = readdirSync(`${__dirname}/node_modules/lodash`); // FIX
  response.end(String(names.length + request.url.length));
});
server.listen(0, '127.0.0.1', async () => {
  const agent = new http.Agent({ keepAlive: true });
  const options = { agent, host: '127.0.0.1', port: server.address().port };
  for (let i = 0; i < 600; i++)
    await new Promise((resolve) => http.get(options, (response) => response.resume().on('end', resolve)));
  agent.destroy();
  server.close();
});
