const routes = Array.from({ length: 150 }, (_, i) => ({ path: `/section/${i}`, name: `section${i}` }));
function match(url) {
  for (const route of routes) {
    const { pathname } = new URL(url, 'http://shop.example'); // FIX
    if (pathname === route.path) return route;
  }
  return null;
}
let found = 0;
for (let i = 0; i < 7000; i++) if (match(`/section/${i % 200}?page=2`)) found++;
console.log(found);
