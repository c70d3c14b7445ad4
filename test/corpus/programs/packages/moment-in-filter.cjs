const moment = require('moment');
const entries = Array.from({ length: 700 }, (_, i) => ({ day: `${1 + (i % 28)}/${1 + (i % 12)}/2024`, hours: i % 8 }));
function hoursIn(month) {
  return entries
    .filter( // FIX
      (entry) => moment(entry.day, 'D/M/YYYY').month() === month, // FIX
    )
    .reduce((sum, entry) => sum + entry.hours, 0);
}
let hours = 0;
for (let report = 0; report < 80; report++) hours += hoursIn(report % 12);
console.log(hours);
