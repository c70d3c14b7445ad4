class Room {
  members = Array.from({ length: 50000 }, (_, id) => ({ id }));
  leave(member) {
    const at = this.members.indexOf(member); // FIX
    this.members.splice(at, 1); // FIX
  }
}
const room = new Room();
for (const member of room.members.toReversed()) room.leave(member); // FIX
console.log(room.members.length);
