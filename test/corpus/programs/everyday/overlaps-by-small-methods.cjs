class Booking {
  constructor(start, hours) {
    this.start = start;
    this.hours = hours;
  }
  get end() {
    return this.start + this.hours;
  }
  overlaps(other) {
    return this.start < other.end && other.start < this.end;
  }
}
function hasConflict(calendar, booking) {
  for (const other of calendar) { // FIX
    if (booking.overlaps(other)) return true; // FIX
  }
  return false;
}
const calendar = [];
for (let i = 0; i < 16000; i++) {
  const booking = new Booking(((i * 7919) % 16001) * 2, 1);
  if (!hasConflict(calendar, booking)) // FIX
    calendar.push(booking);
}
console.log(calendar.length);
