function chain(depth) {
  return { children: depth === 0 ? [] : [chain(depth - 1), { children: [] }, { children: [] }] };
}
function sizeOf(node) {
  return node.children.reduce( // FIX
    (sum, child) => sum + sizeOf(child), // FIX
    1,
  );
}
function annotate(node) {
  node.size = sizeOf(node); // FIX
  for (const child of node.children) annotate(child);
}
for (let i = 0; i < 30; i++) annotate(chain(700));
