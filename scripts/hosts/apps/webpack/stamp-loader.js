const { checksum } = require('./checksum');
const { waitAtGate } = require('./gate');

module.exports = (source) => {
  waitAtGate();
  return `${source}\nconsole.log(${checksum(source)});\n`;
};
