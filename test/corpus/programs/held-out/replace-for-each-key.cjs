const values = Object.fromEntries(Array.from({ length: 400 }, (_, i) => [`name${i}`, `value ${i}`]));
const letter = 'Dear {{name3}}, your order {{name250}} has left. '.repeat(40);
function fill(template) {
  let text = template;
  for (const [key, value] of Object.entries(values)) {
    text = text.replace(new RegExp(`{{${key}}}`, 'g'), value); // FIX
  }
  return text;
}
let length = 0;
for (let i = 0; i < 900; i++) length += fill(letter).length; // FIX
console.log(length);
