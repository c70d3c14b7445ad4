// Finds the test files of `npm run test:quick` from their text. quick-guard.ts fails any that this lets in wrongly.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';

const STARTS_PROCESSES = /^import .*'(node:child_process|esbuild|playwright-core)';$/m;
/** paths.ts only declares these names, so it does not count as using them. */
const USES_THE_BUILD =
  /(?<!export const )\b(indexPath|registerPath|cliPath)\b|(?<!= )join\(projectRoot, 'dist/;

/** The text of a file, and of each file of `testFolder` that it imports, directly or not. */
function wholeText(file: string, testFolder: string): string {
  const texts = new Map([[file, readFileSync(file, 'utf8')]]);
  for (const [path, text] of texts) {
    for (const [, name] of text.matchAll(/(?:from|import) '(\.[^']*)';$/gm)) {
      const helper = join(dirname(path), `${name}.ts`);
      if (helper.startsWith(testFolder + sep) && !texts.has(helper) && existsSync(helper))
        texts.set(helper, readFileSync(helper, 'utf8'));
    }
  }
  return [...texts.values()].join('\n');
}

/** The test files that need neither a child process nor a build, as paths from the project's root. */
export function quickFiles(root: string): string[] {
  const testFolder = join(root, 'test');
  return readdirSync(testFolder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.test.ts'))
    .filter((name) => {
      const text = wholeText(join(testFolder, name), testFolder);
      return !STARTS_PROCESSES.test(text) && !USES_THE_BUILD.test(text);
    })
    .map((name) => `test/${name.replaceAll(sep, '/')}`);
}
