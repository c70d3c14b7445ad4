const { audit } = require('./audit.cjs');
const { orders } = require('./inputs.cjs');

const text = JSON.stringify(orders(8000));
const kept = [];

function totalsByCustomer(all) {
  const totals = new Map();
  for (const { customer, items } of all) {
    const [, address] = /<(.*)>/.exec(customer);
    let cents = totals.get(address) ?? 0;
    for (const item of items) cents += item.cents;
    totals.set(address, cents);
  }
  return totals;
}

function editDistance(a, b) {
  let above = Array.from({ length: b.length + 1 }, (_, at) => at);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++)
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + Number(a[i - 1] !== b[j - 1]));
    above = row;
  }
  return above[b.length];
}

for (let round = 0; round < 16; round++) {
  const all = JSON.parse(text);
  all.sort((a, b) => a.customer.localeCompare(b.customer));
  const alike = all.slice(0, 800).filter(({ customer }) => editDistance(customer, all[round].customer) < 6);
  kept[round % 4] = [all, totalsByCustomer(all), JSON.stringify(all), structuredClone(alike)];
  audit(round);
}
