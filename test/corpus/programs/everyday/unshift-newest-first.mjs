const feed = [];
function publish(text) {
  const entry = { text, at: feed.length };
  feed.unshift(entry); // FIX
  return entry;
}
for (let i = 0; i < 45000; i++) publish(`Post ${i}`);
console.log(feed.length);
