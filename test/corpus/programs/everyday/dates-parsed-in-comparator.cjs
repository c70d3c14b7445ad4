const posts = Array.from({ length: 35000 }, (_, i) => ({ at: new Date(((i * 7919) % 35023) * 36e5).toISOString() }));
function byDate(a, b) {
  return new Date(a.at) - new Date(b.at); // FIX
}
posts.sort(byDate); // FIX
console.log(posts[0].at);
