import { minimatch } from 'minimatch';
const ignored = ['**/build/**', '**/*.{log,tmp}', 'docs/**/draft-*'];
const files = Array.from({ length: 70000 }, (_, i) => `src/part${i % 40}/file${i}.js`);
function isIgnored(file) {
  return ignored.some(
    (pattern) => minimatch(file, pattern), // FIX
  );
}
console.log(files.filter((file) => !isIgnored(file)).length);
