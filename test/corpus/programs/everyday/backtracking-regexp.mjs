const NAME = /^(\w+\s?)+$/;
function validate(form) {
  const errors = [];
  if (form.age < 0) errors.push('age');
  if (!NAME.test(form.name)) // FIX
    errors.push('name');
  return errors;
}
const forms = Array.from({ length: 60 }, (_, age) => ({ age, name: `${'a'.repeat(20)}!` }));
console.log(forms.flatMap(validate).length);
