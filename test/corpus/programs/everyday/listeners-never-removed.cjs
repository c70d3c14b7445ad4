const { EventEmitter } = require('node:events');
const prices = new EventEmitter().setMaxListeners(0);
let latest = 0;
function onRequest(id) {
  prices.on('change', (price) => { // FIX
    latest = price + id;
  });
  prices.emit('change', id); // FIX
}
for (let id = 0; id < 8000; id++) onRequest(id);
console.log(latest);
