const sales = Object.fromEntries(Array.from({ length: 400 }, (_, i) => [`shop-${i}`, (i * 7919) % 1009]));
function ranking() {
  const pairs = Object.entries(sales); // FIX
  const labels = pairs.map(([shop, total]) => `${shop.toUpperCase()}: ${total.toFixed(2)}`); // FIX
  const sorted = labels.sort(); // FIX
  return sorted.join('\n').split('\n'); // FIX
}
function page(number) {
  const rows = ranking(); // FIX
  return rows.slice(number * 10, number * 10 + 10);
}
let rows = 0;
for (let request = 0; request < 1500; request++) rows += page(request % 40).length;
console.log(rows);
