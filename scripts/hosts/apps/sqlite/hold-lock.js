// Holds the write lock until its input ends.
const { DatabaseSync } = require('node:sqlite');

const database = new DatabaseSync('orders.db');
database.exec("BEGIN IMMEDIATE; INSERT INTO orders VALUES ('holder', 0)");
console.log('locked');
// A commit must wait for the service's attempts to take the lock.
process.stdin.resume().on('end', () => database.exec('PRAGMA busy_timeout = 20000; COMMIT'));
