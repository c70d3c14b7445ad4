const before = Array.from({ length: 13000 }, (_, i) => ({ path: i, size: i % 97 }));
const after = Array.from({ length: 13000 }, (_, i) => ({ path: i + 3000, size: i % 89 }));
const isSameFile = (a, b) => a.path === b.path;
export function added(older, newer) {
  return newer.filter(
    (file) =>
      !older.some( // FIX
        (old) => isSameFile(old, file),
      ),
  );
}
console.log(added(before, after).length);
