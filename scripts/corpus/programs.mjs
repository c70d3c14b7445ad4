// The programs of the corpus, and running them. Each spends most of its time on one mistake.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pinnedInstall } from '../lib/pinned-install.mjs';
import { root } from '../lib/project.mjs';

const FOLDER = join(root, 'test/corpus/programs');
const SETS = ['everyday', 'packages', 'held-out'];
const PACKAGES = {
  lodash: '4.18.1',
  ajv: '8.21.0',
  'date-fns': '4.4.0',
  'decimal.js': '10.6.0',
  handlebars: '4.7.10',
  'js-yaml': '5.6.2',
  marked: '18.4.5',
  minimatch: '11.0.31',
  moment: '2.31.0',
  papaparse: '5.7.2',
  semver: '7.8.6',
  typescript: '6.0.3',
  zod: '4.6.7',
};

/** The programs whose name or set has one of `words` in it, or all. `fixed` is the path of a cured version, if any. */
export function programsMatching(words) {
  const all = SETS.flatMap((set) =>
    fs.readdirSync(join(FOLDER, set)).map((name) => {
      const fixed = join(FOLDER, 'fixed', name);
      return { set, name, path: join(FOLDER, set, name), fixed: fs.existsSync(fixed) ? fixed : null };
    }),
  );
  const matches = ({ set, name }, word) => set === word || name.includes(word);
  const unknown = words.find((word) => !all.some((program) => matches(program, word)));
  if (unknown) throw new Error(`no program or set of the corpus matches "${unknown}"`);
  return all.filter((program) => words.length === 0 || words.some((word) => matches(program, word)));
}

/** Whether a site is on a line that the program marks as a right answer. */
export function isMarked({ name, path }, { file, line }) {
  return file.endsWith(name) && fs.readFileSync(path, 'utf8').split('\n')[line - 1].endsWith('// FIX');
}

let workFolder;

/** Programs run from a copy, in a folder where they find the pinned packages. */
function copyOf(path) {
  if (!workFolder) {
    const modules = pinnedInstall(join(root, '.cache/corpus'), PACKAGES);
    workFolder = fs.mkdtempSync(join(tmpdir(), 'corpus-'));
    process.on('exit', () => fs.rmSync(workFolder, { recursive: true }));
    fs.symlinkSync(modules, join(workFolder, 'node_modules'), 'junction');
  }
  const copy = join(workFolder, path.split(/[\\/]/).at(-1));
  fs.copyFileSync(path, copy);
  return copy;
}

/** Runs a program after the `preloads`, and returns what it wrote to descriptor 3. */
export function runProgram(node, path, preloads, env = {}) {
  const args = [...preloads.flatMap((preload) => ['--require', preload]), copyOf(path)];
  const { error, status, output } = spawnSync(node, args, {
    cwd: workFolder,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
  });
  if (error) throw new Error(`could not run ${node}: ${error.message}`, { cause: error });
  if (status !== 0) throw new Error(`${path} failed:\n${output[2]}`);
  return output[3];
}

/** Profiles a program into `file`, with the native engine unless PROFILER_ENGINE names another. */
export function record(node, path, file, preloads = []) {
  const profiler = [join(root, 'test/support/no-exit-report.cjs'), join(root, 'dist/register.js')];
  fs.rmSync(file, { force: true });
  const engine = process.env.PROFILER_ENGINE ?? 'native';
  runProgram(node, path, [...profiler, ...preloads], { PROFILER_OUTPUT: file, PROFILER_ENGINE: engine });
}
