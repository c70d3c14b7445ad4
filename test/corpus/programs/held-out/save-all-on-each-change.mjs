import { EventEmitter } from 'node:events';
class Store extends EventEmitter {
  items = [];
  add(item) {
    this.items.push(item);
    this.emit('change');
  }
}
const store = new Store();
let saved = '';
store.on('change', () => {
  saved = JSON.stringify(store.items); // FIX
});
for (let id = 0; id < 2600; id++) store.add({ id, title: `Note ${id}`, isDone: false });
console.log(saved.length);
