// Writes one input of `reading` with a checkout's own writer.
// Arguments: the checkout, "file" or "folder", the scale, the path, and for a folder the recording to copy.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { writeProfile } from './made-up-profile.mjs';
import { writeFleet } from './rotated-folder.mjs';

const MODULES = [
  'formats/load',
  'formats/read/byte-reader',
  'formats/read/files',
  'formats/read/stream-decoder',
  'profile/records',
  'wire/byte-writer',
  'wire/file-header',
  'wire/stream-writer',
];

const [checkout, kind, scale, path, recorded] = process.argv.slice(2);
const load = createRequire(join(checkout, 'dist/'));
const format = Object.assign({}, ...MODULES.map((name) => load(`./${name}.js`)));

if (kind === 'file') writeProfile(format, path, Number(scale));
else writeFleet(format, path, Number(scale), recorded);
