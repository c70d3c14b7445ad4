class Cache {
  #order = [];
  #values = new Map();
  set(key, value) {
    this.#order = this.#order.filter( // FIX
      (other) => other !== key,
    );
    this.#order.push(key);
    this.#values.set(key, value);
    if (this.#order.length > 2000) this.#values.delete(this.#order.shift());
  }
}
const cache = new Cache();
for (let i = 0; i < 22000; i++) cache.set((i * 7919) % 3001, i); // FIX
