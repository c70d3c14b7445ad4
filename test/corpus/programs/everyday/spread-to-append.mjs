function reducer(state, action) {
  if (action.type !== 'add') return state;
  const todos = [...state.todos, action.todo]; // FIX
  return { todos, count: state.count + 1 };
}
let state = { todos: [], count: 0 };
for (let id = 0; id < 15000; id++) state = reducer(state, { type: 'add', todo: { id } });
console.log(state.count);
