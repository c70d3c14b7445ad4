const { execFileSync } = require('node:child_process');
function hostName() {
  return execFileSync('uname', ['-n'], { encoding: 'utf8' }).trim(); // FIX
}
const records = [];
for (let id = 0; id < 120; id++) {
  records.push({ id, host: hostName() }); // FIX
}
console.log(records.length);
