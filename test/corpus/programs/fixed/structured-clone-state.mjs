const board = { cells: Array.from({ length: 400 }, (_, at) => ({ at, owner: null })), turn: 0 };
function play(state, at) {
  const next = { ...state, cells: state.cells.with(at, { at, owner: state.turn % 2 }) };
  next.turn++;
  return next;
}
let state = board;
for (let move = 0; move < 1200; move++) state = play(state, move % 400);
console.log(state.turn);
