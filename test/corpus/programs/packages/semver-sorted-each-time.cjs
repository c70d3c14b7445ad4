const semver = require('semver');
const versions = Array.from({ length: 300 }, (_, i) => `${(i * 7) % 11}.${(i * 13) % 17}.${i % 5}`);
function latest() {
  const newestFirst = semver.rsort([...versions]); // FIX
  return newestFirst[0];
}
let outdated = 0;
for (const version of versions.slice(0, 200)) {
  if (semver.lt(version, latest())) outdated++; // FIX
}
console.log(outdated);
