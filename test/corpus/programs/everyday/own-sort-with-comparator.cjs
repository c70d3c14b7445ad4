function insertionSort(list, compare) {
  for (let i = 1; i < list.length; i++) {
    const item = list[i];
    let at = i;
    for (; at > 0 && compare(list[at - 1], item) > 0; at--) list[at] = list[at - 1];
    list[at] = item;
  }
  return list;
}
const tasks = Array.from({ length: 17000 }, (_, i) => ({ priority: (i * 7919) % 17011 }));
const ordered = insertionSort( // FIX
  tasks,
  (a, b) => a.priority - b.priority,
);
console.log(ordered[0].priority);
