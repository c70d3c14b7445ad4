import * as yaml from 'js-yaml';
const text = Array.from({ length: 80 }, (_, i) => `key${i}:\n  en: Hello ${i}\n  fr: Bonjour ${i}`).join('\n');
function translate(key, language) {
  const messages = yaml.load(text); // FIX
  return messages[key][language];
}
const greetings = [];
for (let i = 0; i < 1800; i++) greetings.push(translate(`key${i % 80}`, 'fr'));
console.log(greetings.length);
