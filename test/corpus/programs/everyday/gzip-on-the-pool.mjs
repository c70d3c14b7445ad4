import { promisify } from 'node:util';
import zlib from 'node:zlib';
const gzip = promisify(zlib.gzip);
const page = Buffer.from(Array.from({ length: 12000 }, (_, i) => `<li>${(i * 7919) % 10007}</li>`).join(''));
async function respond() {
  const body = await gzip(page, { level: 9 }); // FIX
  return body.length;
}
let sent = 0;
for (let request = 0; request < 25; request++) sent += await respond();
console.log(sent);
