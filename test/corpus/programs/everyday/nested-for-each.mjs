const teams = Array.from({ length: 4000 }, (_, id) => ({ id, size: 0 }));
const people = Array.from({ length: 12000 }, (_, id) => ({ id, team: id % 4000 }));
async function countMembers() {
  await null;
  teams.forEach((team) => {
    people.forEach((person) => { // FIX
      if (person.team === team.id) {
        team.size++;
      }
    });
  });
}
await countMembers();
console.log(JSON.stringify(teams).length);
