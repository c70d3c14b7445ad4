// Fills the pool with two kinds of job in turn, and prints the CPU time that each kind took.
const crypto = require('node:crypto');
const { stat } = require('node:fs/promises');
const { promisify } = require('node:util');

const [scrypt, pbkdf2] = [crypto.scrypt, crypto.pbkdf2].map(promisify);
const kinds = {
  withScrypt: () => scrypt('secret', 'salt', 32),
  withPbkdf2: () => pbkdf2('secret', 'salt', 60_000, 64, 'sha512'),
};
const checkFile = () => stat(__filename);

(async () => {
  const cpuMs = {};
  for (const [name, queue] of Object.entries(kinds)) {
    const before = process.cpuUsage();
    await Promise.all([...Array.from({ length: 20 }, queue), checkFile()]);
    const { user, system } = process.cpuUsage(before);
    cpuMs[name] = (user + system) / 1000;
  }
  console.log(JSON.stringify(cpuMs));
})();
