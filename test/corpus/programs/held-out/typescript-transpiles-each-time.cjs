const ts = require('typescript');
const formula = 'export const price = (base: number, count: number): number => base * count * (count > 9 ? 0.9 : 1);';
function evaluate(base, count) {
  const { outputText } = ts.transpileModule(formula, { compilerOptions: { module: 'commonjs' } }); // FIX
  const exported = {};
  new Function('exports', outputText)(exported);
  return exported.price(base, count);
}
let total = 0;
for (let count = 0; count < 900; count++) total += evaluate(5, count);
console.log(total);
