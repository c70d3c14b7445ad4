const Handlebars = require('handlebars');
const source = '<h1>{{title}}</h1><ul>{{#each items}}<li>{{name}}: {{#if isNew}}new{{else}}old{{/if}}</li>{{/each}}</ul>';
function render(data) {
  const template = Handlebars.compile(source); // FIX
  return template(data); // FIX
}
let length = 0;
for (let i = 0; i < 600; i++) length += render({ title: `Page ${i}`, items: [{ name: 'a', isNew: true }] }).length;
console.log(length);
