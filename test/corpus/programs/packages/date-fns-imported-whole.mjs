import { basename } from 'node:path';
import { addDays } from 'date-fns'; // FIX
console.log(basename(import.meta.url), addDays(new Date(0), 1).getTime());
