const folders = Array.from({ length: 9000 }, (_, id) => ({ id, parent: id === 0 ? -1 : (id - 1) >> 2 }));
function treeUnder(parent) {
  const children = folders.filter( // FIX
    (folder) => folder.parent === parent,
  );
  return children.map((folder) => ({ id: folder.id, children: treeUnder(folder.id) }));
}
console.log(treeUnder(-1).length);
