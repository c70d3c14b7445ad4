const count = (list, test) => {
  let found = 0;
  for (const item of list) if (test(item)) found++;
  return found;
};
const hasTag = (tag) => (photo) => photo.tag === tag;
const photos = Array.from({ length: 15000 }, (_, id) => ({ id, tag: id % 5000 }));
const cloud = {};
for (let tag = 0; tag < 5000; tag++) {
  cloud[tag] = count(photos, hasTag(tag)); // FIX
}
console.log(cloud[1]);
