const { checksum } = require('./checksum');

module.exports = (text) => ({ sum: checksum(text) });

module.exports.fail = () => {
  throw new Error('the task failed');
};

module.exports.spin = (started) => {
  for (;;) Atomics.store(started, 0, 1);
};
