import { marked } from 'marked';
const paragraphs = [];
function preview() {
  return marked.parse(paragraphs.join('\n\n')); // FIX
}
let html = '';
for (let i = 0; i < 200; i++) {
  paragraphs.push(`## Part ${i}\n\nSome *text* with a [link](/part/${i}).`);
  html = preview(); // FIX
}
console.log(html.length);
