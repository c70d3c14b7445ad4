const lines = [];
function callerName() {
  const { stack } = new Error(); // FIX
  return stack.split('\n')[2].trim();
}
function log(message) {
  lines.push(`${callerName()}: ${message}`); // FIX
}
function save(id) {
  log(`saved ${id}`);
}
for (let id = 0; id < 35000; id++) save(id);
console.log(lines.length);
