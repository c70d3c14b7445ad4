const defaults = { theme: 'dark', limits: Array.from({ length: 120 }, (_, i) => ({ name: `limit${i}`, max: i })) };
function clone(value) {
  return JSON.parse(JSON.stringify(value)); // FIX
}
function optionsFor(user) {
  const options = clone(defaults); // FIX
  options.user = user;
  return options;
}
let count = 0;
for (let user = 0; user < 7000; user++) count += optionsFor(user).limits.length;
console.log(count);
