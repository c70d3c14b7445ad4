const files = Array.from({ length: 6000 }, (_, i) => `file ${(i * 7919) % 6007}.txt`);
function sorted(names) {
  return names.toSorted( // FIX
    (a, b) => a.localeCompare(b, 'en', { numeric: true }), // FIX
  );
}
console.log(sorted(files)[0]);
