// Runs one program on one Node: plain, and then in each mode, each time in a fresh folder at the same path.
import fs from 'node:fs';
import { join } from 'node:path';
import { comparable, differences, isUnstableFile } from './compare.mjs';
import { changesSince, stampsOf } from './files.mjs';
import { installedPackages, linkInto } from './install.mjs';
import { MODES } from './modes.mjs';
import { checkProfile } from './profile-check.mjs';
import { Trial } from './trial.mjs';

const apps = join(import.meta.dirname, 'apps');

/** Lays out the program with its packages and the profiler, as a project of a user's. */
export function installProgram({ program, node, profiler, folder: parent }) {
  const folder = join(parent, 'installed');
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(join(folder, 'package.json'), '{ "name": "app", "private": true }\n');
  const modules = join(folder, 'node_modules');
  if (program.packages) {
    linkInto(installedPackages(program.packages), modules);
    linkInto(profiler.modules, modules);
  }
  program.install?.({ folder, node, profiler });
}

async function runTrial({ program, node, profiler, folder, memory }, modeName, records) {
  const sandbox = join(folder, 'sandbox');
  fs.rmSync(sandbox, { recursive: true, force: true });
  for (const path of [join(sandbox, 'home'), join(sandbox, 'tmp'), records])
    fs.mkdirSync(path, { recursive: true });
  const mode = { ...MODES[modeName], ...(memory && modeName !== 'plain' && { samplesMemory: true }) };
  const trial = new Trial({ program, mode, node, profiler, sandbox, records });
  linkInto(join(folder, 'installed'), trial.folder);
  for (const app of ['shared', program.app]) fs.cpSync(join(apps, app), trial.folder, { recursive: true });

  const isLeftOut = (path) => isUnstableFile(program, path);
  const stamps = stampsOf(sandbox, isLeftOut);
  const problems = [];
  try {
    await program.drive(trial);
    await trial.settle();
  } catch (error) {
    problems.push(error.message);
  }
  trial.finish();
  const outcome = comparable(program, trial.observed, changesSince(stamps, sandbox, isLeftOut));
  fs.writeFileSync(join(records, 'compared.json'), JSON.stringify(Object.fromEntries(outcome), null, 2));
  return { trial, outcome, problems };
}

/** A program that fails in the same way in every mode would show no difference. */
function faultsOfPlain(program, { outcome, problems }) {
  const unmet = Object.entries(program.plain)
    .filter(([name, pattern]) => !pattern.test(outcome.get(name) ?? ''))
    .map(([name, pattern]) => `${name} does not match ${pattern}: ${outcome.get(name)?.slice(0, 1000)}`);
  const faults = [...problems, ...unmet];
  const stderr = [...outcome].filter(([name, text]) => name.endsWith('stderr') && text);
  return faults.length > 0 ? [...faults, ...stderr.map((pair) => pair.join(': '))] : [];
}

/** Returns the problems by mode, and the program's own call sites that the profiles named. */
export async function testProgram(setting, modeNames) {
  const { program, folder } = setting;
  const plain = await runTrial(setting, 'plain', join(folder, 'baseline'));
  const faults = faultsOfPlain(program, plain);
  if (faults.length > 0) return { problems: new Map([['baseline', faults]]), sites: [] };

  const problems = new Map();
  const sites = new Map();
  for (const modeName of modeNames) {
    const { trial, outcome, problems: found } = await runTrial(setting, modeName, join(folder, modeName));
    const ranToEnd = found.length === 0;
    found.push(...differences(plain.outcome, outcome));
    for (const host of ranToEnd && modeName !== 'plain' ? trial.hosts : []) {
      await checkProfile(trial, host).then(
        (site) => sites.set(host.name, site),
        (error) => found.push(`profile of ${host.name}: ${error.message}`),
      );
    }
    problems.set(modeName, found);
  }
  return { problems, sites: [...sites.values()] };
}
