const members = Array.from({ length: 4000 }, (_, id) => ({ id, email: `Member${id}@Example.org` }));
function invite(email) {
  const known = members.find( // FIX
    (member) => member.email.toLowerCase() === email.toLowerCase(),
  );
  return known ? 0 : 1;
}
let invited = 0;
for (let i = 0; i < 2200; i++) invited += invite(`member${i * 2}@example.org`);
console.log(invited);
