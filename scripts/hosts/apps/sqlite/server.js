const { DatabaseSync } = require('node:sqlite');
const Database = require('better-sqlite3');
const express = require('express');
const { checksum } = require('./checksum');

const databases = {
  'better-sqlite3': new Database('orders.db'),
  'node-sqlite': new DatabaseSync('orders.db'),
};
for (const database of Object.values(databases)) {
  database.exec('PRAGMA busy_timeout = 20000; CREATE TABLE IF NOT EXISTS orders (writer TEXT, sum INTEGER)');
}

const app = express();
app.post('/orders/:driver', (request, response) => {
  const { driver } = request.params;
  const sum = checksum(driver);
  console.log(`writing with ${driver}`);
  try {
    databases[driver].prepare('INSERT INTO orders VALUES (?, ?)').run(driver, sum);
    response.json({ stored: true });
  } catch (error) {
    response.status(500).json({ error: error.message });
  }
});
app.get('/orders', (request, response) => {
  response.json(databases['better-sqlite3'].prepare('SELECT * FROM orders').all());
});

const server = app.listen(process.env.PORT, '127.0.0.1');
process.on('SIGTERM', () => server.close());
