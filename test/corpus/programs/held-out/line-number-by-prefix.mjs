const source = Array.from({ length: 4000 }, (_, i) => `let item${i} = 1; // TODO`).join('\n');
function lineOf(text, offset) {
  let line = 1;
  for (let at = 0; at < offset; at++) { // FIX
    if (text.charCodeAt(at) === 10) line++; // FIX
  }
  return line;
}
const notes = [...source.matchAll(/TODO/g)].map((match) => ({
  line: lineOf(source, match.index), // FIX
  word: match[0],
}));
console.log(notes.length);
