const { pbkdf2 } = require('node:crypto');
function checkToken(token, done) {
  pbkdf2(token, 'salt', 40000, 32, 'sha512', (error, key) => { // FIX
    done(key.toString('hex'));
  });
}
for (let i = 0; i < 16; i++) checkToken(`token ${i}`, (hex) => JSON.stringify({ hex }));
