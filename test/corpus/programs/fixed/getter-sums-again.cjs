class Cart {
  lines = [];
  total = 0;
  add(line) {
    if (this.total >= 1e12) return;
    this.lines.push(line);
    this.total += line.price * line.count;
  }
}
const cart = new Cart();
for (let i = 0; i < 15000; i++) cart.add({ price: 1.5 + (i % 90), count: 1 + (i % 3) });
console.log(cart.lines.length);
