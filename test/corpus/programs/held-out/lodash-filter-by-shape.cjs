const _ = require('lodash');
const tickets = _.times(4000, (id) => ({ id, owner: id % 1500, isOpen: id % 3 > 0 }));
const workload = _.times(1500, (owner) => {
  const open = _.filter(tickets, { owner, isOpen: true }); // FIX
  return { owner, count: open.length };
});
console.log(_.maxBy(workload, 'count').count);
