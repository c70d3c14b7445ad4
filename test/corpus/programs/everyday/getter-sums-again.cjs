class Cart {
  lines = [];
  get total() {
    return this.lines.reduce( // FIX
      (sum, line) => sum + line.price * line.count,
      0,
    );
  }
  add(line) {
    if (this.total < 1e12) // FIX
      this.lines.push(line);
  }
}
const cart = new Cart();
for (let i = 0; i < 15000; i++) cart.add({ price: 1.5 + (i % 90), count: 1 + (i % 3) });
console.log(cart.lines.length);
