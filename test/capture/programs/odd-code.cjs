// Has each optimizer compile small loops of unusual calls, and samples each in a recording of its own. So each loop
// is the only evidence that the proof of optimized code has. Prints the notices of those that it fails.
const { startSampling } = require(process.argv[2]);

const WASM_ADD = '0061736d0100000001070160027f7f017f030201000707010361646400000a09010700200020016a0b';

/** What each loop needs, and its statement. */
const LOOPS = {
  'a builtin that calls a builtin': ['const list = [1, 2]', 'list.forEach(JSON.stringify)'],
  'a builtin that calls a closure': ['const list = [1, 2]', 'kept = list.map((x) => x + i)'],
  'fields and default constructors': ['class A { x = []; #y = 1 } class B extends A {}', 'kept = new B()'],
  'a generator': ['function* both() { yield 1; yield* [2] }', 'for (kept of both());'],
  destructuring: ['const set = new Set([1, 2])', '[kept, ...kept] = set'],
  accessors: ['const o = { get x() { return escape(1) }, set x(v) { escape(v) } }', 'o.x = o.x'],
  'a proxy': ['const o = new Proxy({}, { get: () => 1 })', 'kept = o.x'],
  WebAssembly: [
    `const { add } = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from('${WASM_ADD}', 'hex'))).exports`,
    'kept = add(i, i)',
  ],
  'inner loops': ['', 'for (let j = 0; j < (i & 7); j++) kept = j'],
  promises: ['async function same(x) { return x }', 'kept = same(new Promise((resolve) => resolve(i)))'],
  'a fast call into Node': ['', 'kept = performance.now()'],
  'arguments that are passed on': ['function pass() { return escape.apply(this, arguments) }', 'kept = pass(i)'],
};

/** As many as a piece of code has votes. */
const COPIES = 8;
const CPU_MICROS = 8000;

for (const [name, [needs, statement]] of Object.entries(LOOPS)) {
  for (const optimize of ['%OptimizeMaglevOnNextCall', '%OptimizeFunctionOnNextCall']) {
    const loop = new Function(`let kept; ${needs};
      function loop() { for (let i = 0; i < 100; i++) { ${`${statement};\n`.repeat(COPIES)} } }
      %PrepareFunctionForOptimization(loop); loop(); ${optimize}(loop); loop();
      return loop;`)();
    const sampler = startSampling({ rate: 10_000 });
    for (const start = process.cpuUsage(); process.cpuUsage(start).user < CPU_MICROS; ) loop();
    const notices = JSON.stringify(sampler.stop().notices);
    if (notices.includes('optimized are unplaced')) console.log(`${name}: ${notices}`);
  }
}
console.log('sampled');
