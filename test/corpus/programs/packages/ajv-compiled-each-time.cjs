const Ajv = require('ajv');
const ajv = new Ajv();
const schemaOfUser = () => ({ type: 'object', required: ['name'], properties: { name: { type: 'string' }, age: { type: 'integer', minimum: 0 } } });
function isUser(body) {
  const validate = ajv.compile(schemaOfUser()); // FIX
  return validate(body);
}
let valid = 0;
for (let age = 0; age < 800; age++) if (isUser({ name: 'Ada', age })) valid++;
console.log(valid);
