import { Readable } from 'node:stream';
function* chunks() {
  for (let i = 0; i < 1100; i++) yield Buffer.alloc(1500, i);
}
let body = Buffer.alloc(0);
Readable.from(chunks())
  .on('data', (chunk) => {
    body = Buffer.concat([body, chunk]); // FIX
  })
  .on('end', () => console.log(body.length));
