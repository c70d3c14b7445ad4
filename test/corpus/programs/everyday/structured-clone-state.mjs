const board = { cells: Array.from({ length: 400 }, (_, at) => ({ at, owner: null })), turn: 0 };
function play(state, at) {
  const next = structuredClone(state); // FIX
  next.cells[at].owner = state.turn % 2;
  next.turn++;
  return next;
}
let state = board;
for (let move = 0; move < 1200; move++) state = play(state, move % 400);
console.log(state.turn);
