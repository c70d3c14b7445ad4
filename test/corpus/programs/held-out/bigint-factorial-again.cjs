function factorial(n) {
  let product = 1n;
  for (let i = 2n; i <= n; i++) product *= i; // FIX
  return product;
}
function digitsOf(n) {
  const value = factorial(BigInt(n)); // FIX
  return value.toString(16).length;
}
let digits = 0;
for (let n = 1; n < 1900; n++) digits += digitsOf(n);
console.log(digits);
