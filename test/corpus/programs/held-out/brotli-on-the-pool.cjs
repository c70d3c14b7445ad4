const { brotliCompress } = require('node:zlib');
const rows = JSON.stringify(Array.from({ length: 1500 }, (_, id) => ({ id, score: (id * 7919) % 1009 })));
function send(left) {
  brotliCompress(rows, (error, body) => { // FIX
    if (left > 0) send(left - 1);
    else console.log(body.length);
  });
}
send(8);
