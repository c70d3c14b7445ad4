import { createHmac, pbkdf2Sync } from 'node:crypto';
const key = pbkdf2Sync('passphrase', 'salt', 3000, 32, 'sha256');
function sign(message) {
  return createHmac('sha256', key).update(message).digest('hex');
}
const signatures = Array.from({ length: 400 }, (_, i) => sign(`message ${i}`));
console.log(signatures.length);
