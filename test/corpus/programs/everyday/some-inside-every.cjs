const granted = Array.from({ length: 3000 }, (_, i) => ({ resource: i, action: i % 4 }));
function covers(grant, need) {
  return grant.resource === need.resource && grant.action === need.action;
}
function isAllowed(needs) {
  return needs.every((need) =>
    granted.some( // FIX
      (grant) => covers(grant, need),
    ),
  );
}
let allowed = 0;
for (let request = 0; request < 12000; request++) {
  const needs = [1, 2, 3, 4, 5].map((n) => granted[(request * n * 7) % granted.length]);
  if (isAllowed(needs)) allowed++;
}
console.log(allowed);
