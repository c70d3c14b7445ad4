const divides = (divisor, number) => number % divisor === 0;
function isPrime(number) {
  for (let divisor = 2; divisor < number; divisor++) { // FIX
    if (divides(divisor, number)) return false; // FIX
  }
  return true;
}
function primesBelow(limit) {
  const primes = [];
  for (let number = 2; number < limit; number++) {
    if (isPrime(number)) // FIX
      primes.push(number);
  }
  return primes;
}
console.log(primesBelow(55000).length);
