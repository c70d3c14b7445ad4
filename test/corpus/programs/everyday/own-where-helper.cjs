function where(rows, predicate) {
  const matches = [];
  for (let i = 0; i < rows.length; i++) {
    if (predicate(rows[i])) matches.push(rows[i]);
  }
  return matches;
}
const comments = Array.from({ length: 20000 }, (_, id) => ({ id, post: id % 5000, isSpam: id % 50 === 0 }));
const clean = where(comments, (comment) => !comment.isSpam);
function threadOf(post) {
  const own = where( // FIX
    clean,
    (comment) => comment.post === post,
  );
  return { post, size: own.length };
}
const threads = [];
for (let post = 0; post < 5000; post++) threads.push(threadOf(post));
console.log(threads.length);
