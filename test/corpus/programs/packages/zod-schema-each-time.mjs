import { z } from 'zod';
function parseOrder(body) {
  const schema = z.object({ id: z.number().int(), note: z.string().max(80), tags: z.array(z.string()) }); // FIX
  return schema.parse(body); // FIX
}
let sum = 0;
for (let id = 0; id < 2500; id++) sum += parseOrder({ id, note: 'Leave at the door', tags: ['gift'] }).id; // FIX
console.log(sum);
