// Samples each cause of slowness and its look-alikes, one function for each. The first argument is the profile to
// save, and any others choose some of the functions. It needs --allow-natives-syntax.
const { startSampling } = require(process.env.PACKAGE_UNDER_TEST);

const neverOptimize = new Function('fn', '%NeverOptimizeFunction(fn)');

const kept = { value: null };
let serial = 0;
let changes = 0;
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));

const shaped = many(64, (i) => ({ [`p${i}`]: i, x: i }));
const alike = many(64, (i) => ({ p: i, x: i }));
const record = { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8 };
const keys = Object.keys(record);
const pruned = { a: 1, b: 2, c: 3 };
delete pruned.a;
const whole = { a: 1, b: 2, c: 3 };
const [sparse, map] = [[], new Map()];
for (let i = 0; i < 1000; i++) map.set(i * 100003, (sparse[i * 100003] = i));
const date = new Date();
const [dates, numbers] = ['DateTimeFormat', 'NumberFormat'].map((name) => new Intl[name]('de'));
const words = 'lorem ipsum consectetur adipiscing incomprehensibilities '.repeat(4000);
const pairs = 'ab'.repeat(20000);
const spaces = `a${' '.repeat(3000)}b`;

/** A function of `count` statements in a loop. At 4,000 it has more bytecode than V8 optimizes. */
const sized = (name, count) =>
  new Function(
    `return function ${name}() { let a = 1; for (let i = 0; i < 20; i++) {` +
      `${many(count, (i) => `a = ((a + ${i}) * 3 + i) & 4095;`).join('')} } return a; }`,
  )();

/** Optimized code for `run` relies on a prototype, which `change` alters. */
const relying = (name) =>
  new Function(`
    class Counter { next(n) { return n + 1; } }
    const counter = new Counter();
    return {
      change(key) { Counter.prototype[key] = () => key; },
      run: function ${name}() { let n = 0; for (let i = 0; i < 300; i++) n = counter.next(n) & 4095; return n; },
    };`)();
const [unsteady, steady] = [relying('unsteady'), relying('steady')];

const SCENES = {
  manyShapes() {
    for (let i = 0; i < 1e4; i++) kept.value = shaped[i & 63].x;
  },
  oneShape() {
    for (let i = 0; i < 1e4; i++) kept.value = alike[i & 63].x;
  },
  manyKeys() {
    for (let i = 0; i < 1e4; i++) kept.value = record[keys[i & 7]];
  },
  dictionary() {
    for (let i = 0; i < 1e4; i++) kept.value = pruned.b + pruned.c;
  },
  // Without the optimizer, this runs the same builtin as `dictionary`.
  unoptimizedLookups() {
    for (let i = 0; i < 1e4; i++) kept.value = whole.b + whole.c;
  },
  deleting() {
    for (let i = 0; i < 1000; i++) delete (kept.value = { a: i, b: 2, c: 3 }).a;
  },
  sparseArray() {
    for (let i = 0; i < 1e4; i++) kept.value = sparse[(i % 1000) * 100003];
  },
  mapOfNumbers() {
    for (let i = 0; i < 1e4; i++) kept.value = map.get((i % 1000) * 100003);
  },
  newErrors() {
    for (let i = 0; i < 100; i++) kept.value = new TypeError('no');
  },
  readStacks() {
    for (let i = 0; i < 100; i++) kept.value = new Error('no').stack;
  },
  throwValues() {
    for (let i = 0; i < 100; i++) {
      try {
        throw i;
      } catch (value) {
        kept.value = value;
      }
    }
  },
  dateWithOptions: () => date.toLocaleDateString('en-GB', { month: 'long', year: 'numeric' }),
  newNumberFormat: () => new Intl.NumberFormat('de').format(1234.5),
  reusedFormatters: () => many(20, (i) => dates.format(date) + numbers.format(i)),
  // V8 keeps the formatter if there are no options. The first call still builds one.
  dateWithoutOptions: () => many(20, () => date.toLocaleDateString('fr')),
  newRegExps: () => new RegExp(`^a${serial++}(b|c)+d`).test('abc'),
  newFunctions: () => new Function('a', `return a + ${serial++}`),
  exponentialMatch: () => /^(a+)+$/.test(`${'a'.repeat(18)}!`),
  quadraticMatch: () => /\s+$/.test(spaces),
  // V8 interprets the first match of each expression.
  slowFirstMatch: () => new RegExp(`^(b+)+${serial++}$`).test('b'.repeat(21)),
  linearMatch: () => /^[a-z ]*\d/.test(words),
  linearMatchWithGroups: () => /^(?:(a)|(b))*$/.test(pairs),
  linearSearch: () => words.replace(/(\w+) (?=\w)/g, '$1'),
  lookaheads: () => /^(?=.*X|.*Y|l)lorem ipsum(?=.*Z|.*W| ).*V/.test(words),
  tooLarge: sized('tooLarge', 4000),
  warmingUp: sized('warmingUp', 500),
  deoptimizedOften() {
    for (let round = 0; round < 1000; round++) {
      unsteady.change(`m${serial++}`);
      for (let i = 0; i < 400; i++) kept.value = unsteady.run();
    }
  },
  deoptimizedTwice() {
    if (changes++ < 3) steady.change(`m${serial++}`);
    for (let i = 0; i < 10000; i++) kept.value = steady.run();
  },
};
neverOptimize(SCENES.unoptimizedLookups);
// Otherwise it would inline `unsteady`, and lose its own code instead.
neverOptimize(SCENES.deoptimizedOften);

const cpuMilliseconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
/** These need 100 ms of CPU time in their cause, or are controls for those that do. */
const LONG = /tooLarge|warmingUp|unoptimized|Twice|dateWithout/;
const [path, ...named] = process.argv.slice(2);
const chosen = named.length > 0 ? named : Object.keys(SCENES);
const sampler = startSampling({ rate: 4000 });
for (const name of chosen) {
  const end = cpuMilliseconds() + (LONG.test(name) ? 250 : 70);
  while (cpuMilliseconds() < end) SCENES[name]();
}
sampler.stop().save(path);
