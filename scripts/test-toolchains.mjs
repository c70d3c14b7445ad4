// Runs one TypeScript file through real toolchains, and fails unless each gives its sites: see docs/reference/source-maps.md.
//
//   npm run test:toolchains -- [--keep] [MAJOR...] [CASE...]
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { Child } from './hosts/child.mjs';
import { cache, linkInto } from './hosts/install.mjs';
import { killProcessesUnder } from './hosts/processes.mjs';
import { officialNode, RELEASES } from './lib/nodes.mjs';
import { pinnedInstall } from './lib/pinned-install.mjs';
import { main, require, root, run } from './lib/project.mjs';
import { CASES, PUBLISHED_BEFORE } from './toolchains/cases.mjs';

const DEFAULT_MAJOR = '24';
const SERVER_ADDRESS = /Local: +(http:\/\/127\.0\.0\.1:\d+)[^]*Ready in/;

const fixture = (name) => fs.readFileSync(join(root, 'test/sources/fixtures/shop', name), 'utf8');

function makeProject(folder, { packages, files }) {
  const all = {
    'package.json': '{ "name": "shop" }',
    'src/burn.ts': fixture('burn.ts'),
    'src/shop.ts': fixture('shop.ts').replace('./burn.ts', './burn'),
    ...files,
  };
  for (const [name, text] of Object.entries(all)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), text);
  }
  linkInto(pinnedInstall(cache, packages, [`--before=${PUBLISHED_BEFORE}`]), join(folder, 'node_modules'));
}

/** Runs a command to its end. With `request`, it is a server, which is stopped once it has answered. */
async function complete(command, options, request) {
  const child = new Child(command.slice(1).join(' '), command, options);
  try {
    if (request) {
      await child.until('it was ready', () => SERVER_ADDRESS.test(child.stdout));
      const response = await fetch(SERVER_ADDRESS.exec(child.stdout)[1] + request);
      if (!response.ok) throw new Error(`${request} gave ${response.status}`);
      child.process.kill('SIGINT');
    }
    await child.ended();
    if (!request && child.status !== 0) throw new Error(`${child.name} ended with ${child.status}`);
  } catch (error) {
    throw new Error(`${error.message}\n${child.stdout}${child.stderr}`, { cause: error });
  } finally {
    child.dispose();
  }
}

/** What is wrong with the case's profile, one fault a line. */
async function faultsOf(toolchain, node, folder) {
  makeProject(folder, toolchain);
  const output = join(folder, 'out.prof');
  const env = {
    ...process.env,
    HOME: folder,
    NO_COLOR: '1',
    NEXT_TELEMETRY_DISABLED: '1',
    NEXT_EXIT_TIMEOUT_MS: '60000',
  };
  if (toolchain.build) await complete([node, ...toolchain.build], { cwd: folder, env });
  const command = [node, '--require', join(root, 'dist/register.js'), ...toolchain.run];
  await complete(command, { cwd: folder, env: { ...env, PROFILER_OUTPUT: output } }, toolchain.request);

  const profile = require(join(root, 'dist/index.js')).loadProfile(output);
  const sites = profile.callSites().filter(({ file }) => file === join(folder, 'src/shop.ts'));
  const found = sites.map((site) => `${site.line}:${site.column} ${site.function}: ${site.text}`);
  const missing = JSON.parse(fixture('sites.json')).filter(
    (site) => !found.includes(site) && site.split(': ')[1] !== toolchain.inlined,
  );
  const isMatched = sites.some(({ precision }) => precision === 'approximate');
  return [
    ...missing.map((site) => `missing ${site}`),
    ...(missing.length > 0 ? found.map((site) => `found   ${site}`) : []),
    ...(isMatched === Boolean(toolchain.isMatched) ? [] : [`its sites are ${isMatched ? 'not ' : ''}exact`]),
  ];
}

await main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { keep: { type: 'boolean' } },
  });
  const known = [...Object.keys(RELEASES), ...Object.keys(CASES)];
  const unknown = positionals.find((word) => !known.includes(word));
  if (unknown) throw new Error(`${unknown} is no Node major or case: choose from ${known.join(', ')}`);
  const named = (table, defaults) => {
    const words = positionals.filter((word) => word in table);
    return words.length > 0 ? words : defaults;
  };

  // Outside the checkout, where the tools would find its packages and configuration.
  const work = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'toolchains-')));
  process.on('exit', () => {
    killProcessesUnder(work);
    if (!values.keep) fs.rmSync(work, { recursive: true, force: true, maxRetries: 3 });
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));
  if (values.keep) console.error(`Keeping the runs in ${work}`);

  let failures = 0;
  for (const major of named(RELEASES, [DEFAULT_MAJOR])) {
    const { path: node, version } = officialNode(major);
    run(node, ['scripts/build-addon.mjs']);
    for (const name of named(CASES, Object.keys(CASES))) {
      const folder = join(work, `${major}-${name}`);
      const faults = await faultsOf(CASES[name], node, folder).catch((error) => [error.message]);
      console.log(
        [`${faults.length > 0 ? 'FAIL' : 'ok  '} ${name} on Node ${version}`, ...faults].join('\n     '),
      );
      if (faults.length > 0) failures++;
    }
  }
  if (failures > 0) throw new Error(`${failures} failed`);
});
