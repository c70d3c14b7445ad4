/** A cache of the few values that were used last. */
export class Recent {
  readonly #values = new Map<string, unknown>();

  constructor(private readonly size: number) {}

  get<Value>(key: string, make: () => Value): Value {
    const value = this.#values.has(key) ? (this.#values.get(key) as Value) : make();
    this.#values.delete(key);
    this.#values.set(key, value);
    if (this.#values.size > this.size) this.#values.delete(this.#values.keys().next().value!);
    return value;
  }
}
