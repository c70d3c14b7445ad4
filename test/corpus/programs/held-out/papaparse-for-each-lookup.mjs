import Papa from 'papaparse';
const csv = `code,rate\n${Array.from({ length: 300 }, (_, i) => `C${i},${1 + i / 100}`).join('\n')}`;
function rateOf(code) {
  const { data } = Papa.parse(csv, { header: true, dynamicTyping: true }); // FIX
  return data.find((row) => row.code === code).rate;
}
let total = 0;
for (let i = 0; i < 1800; i++) total += rateOf(`C${i % 300}`);
console.log(total);
