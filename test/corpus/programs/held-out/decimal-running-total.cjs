const Decimal = require('decimal.js');
const amounts = Array.from({ length: 1500 }, (_, i) => `${i % 500}.${10 + (i % 90)}`);
function balanceAfter(count) {
  return amounts.slice(0, count).reduce( // FIX
    (sum, amount) => sum.plus(amount), // FIX
    new Decimal(0),
  );
}
const statement = amounts.map((amount, at) => `${amount} ${balanceAfter(at + 1)}`); // FIX
console.log(statement.at(-1));
