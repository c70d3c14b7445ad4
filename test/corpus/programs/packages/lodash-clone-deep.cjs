const _ = require('lodash');
const template = { fields: _.times(100, (id) => ({ id, rules: [{ min: 0 }, { max: id }] })) };
function formFor(user) {
  const form = _.cloneDeep(template); // FIX
  form.user = user;
  return form;
}
console.log(_.sumBy(_.times(1500, formFor), (form) => form.fields.length));
