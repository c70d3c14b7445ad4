const text = Array.from({ length: 3500 }, (_, i) => `line ${i} of the log`).join('\n');
const lineAt = (index) =>
  text.split('\n')[index]; // FIX
let longest = 0;
for (let index = 0; index < 3500; index++) {
  const line = lineAt(index); // FIX
  longest = Math.max(longest, line.length);
}
console.log(longest);
