// The licences that must ship with a bundle of other people's code.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './project.mjs';

const PACKAGE_FOLDER = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/;
/** A package that is itself a bundle marks where each of its parts came from. */
const PART_OF_A_BUNDLE = /^\/\/#region (.*node_modules\/.*)$/gm;

function foldersOf(input) {
  const parts = [...readFileSync(join(root, input), 'utf8').matchAll(PART_OF_A_BUNDLE)];
  return [
    PACKAGE_FOLDER.exec(input)[0],
    ...parts.map(([, path]) => `node_modules/${PACKAGE_FOLDER.exec(path)[1]}`),
  ];
}

function licenceIn(folder) {
  const names = readdirSync(join(root, folder)).filter((name) => /^(licen[cs]e|notice)\b/i.test(name));
  if (names.length === 0) throw new Error(`${folder} is bundled, and has no licence file to ship`);
  const texts = names.map((name) => readFileSync(join(root, folder, name), 'utf8').trim());
  return [`== ${PACKAGE_FOLDER.exec(folder)[1]}`, ...texts].join('\n\n');
}

/** One text with the licence of each package that gave code to the bundle. `metafile` is esbuild's. */
export function licencesOf(metafile) {
  const inputs = Object.values(metafile.outputs)
    .flatMap((output) => Object.entries(output.inputs))
    .filter(([path, { bytesInOutput }]) => bytesInOutput > 0 && PACKAGE_FOLDER.test(path));
  const folders = [...new Set(inputs.flatMap(([path]) => foldersOf(path)))].sort();
  return `${folders.map(licenceIn).join('\n\n')}\n`;
}
