// Node takes longer to find and open our many small modules than to run them. So the entry points whose start is
// waited for are each joined into one file, which replaces the compiler's. A module that is required later still runs
// only then. A path that is left external must hold from the joined file's folder.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { licencesOf } from './lib/licences.mjs';
import { root } from './lib/project.mjs';
import { quickenStart } from './lib/quicken-start.mjs';

function joinModules(name, options) {
  return buildSync({
    entryPoints: [`src/${name}.ts`],
    outfile: `dist/${name}.js`,
    absWorkingDir: root,
    bundle: true,
    platform: 'node',
    packages: 'external',
    ...options,
  });
}

const COMPACT = { minifyWhitespace: true, lineLimit: 200 };

// The host should not even parse what plain sampling does not need.
const BEYOND_PLAIN_SAMPLING = [
  '../profile/duration-range',
  '../sampling/fallback/engines',
  '../sampling/fallback/choice',
  '../sampling/obstacles',
  '../traces/thread-spans',
];

const ALWAYS_LOADED = ['fs', 'path', 'diagnostics_channel'];

joinModules('modes/sampler', {
  ...COMPACT,
  external: [...BEYOND_PLAIN_SAMPLING, '../wire/stream-writer', './with-counts'],
});
quickenStart(join(root, 'dist/modes/sampler.js'), ALWAYS_LOADED);

joinModules('modes/preload', {
  ...COMPACT,
  external: [
    ...BEYOND_PLAIN_SAMPLING,
    '../counting/counter',
    '../instrument/index',
    './continuous/thread',
    '../runners/index',
  ],
});
quickenStart(join(root, 'dist/modes/preload.js'), [...ALWAYS_LOADED, 'worker_threads', 'module']);

// All that `stop` and `save` need. `models` keeps state that `diffProfiles` must share.
joinModules('api/profile', {
  ...COMPACT,
  external: [
    './models',
    './reading',
    './html',
    './export',
    '../formats/append',
    '../formats/without-sources',
  ],
});

joinModules('modes/exit-report/summary', COMPACT);

joinModules('cli/main', {
  ...COMPACT,
  external: ['../html/assets', './main', './progress-thread', '../mcp/server.js'],
  define: { IS_THE_COMMAND: 'true' },
});

const valibotUrl = import.meta.resolve('valibot');
const valibotLicence = readFileSync(new URL('../LICENSE.md', valibotUrl), 'utf8');

// The uploader stays in memory beside a service. So it takes in the little that it uses of Valibot, and holds no code
// that it never runs.
joinModules('push/uploader', {
  ...COMPACT,
  alias: { valibot: fileURLToPath(valibotUrl) },
  banner: { js: `/* This file includes parts of Valibot.\n\n${valibotLicence}*/` },
});

// The SDK of MCP depends on @opentelemetry/api, and installing us must not put a copy of that in a service. So the SDK is
// no dependency of ours. It ships inside one file, which only `profiler mcp` loads.
const { metafile } = joinModules('mcp/sdk', {
  ...COMPACT,
  packages: 'bundle',
  mainFields: ['module', 'main'],
  metafile: true,
});
writeFileSync(join(root, 'dist/mcp/sdk.LICENSES.txt'), licencesOf(metafile));

// The stub is copied out of the package, and any Node may be told to load it.
joinModules('modes/profiler-stub', {
  target: 'es2015',
  supported: { 'node-colon-prefix-require': false, 'node-colon-prefix-import': false },
  banner: { js: '// Loads the "profiler" package into the children and workers of a profiled program.' },
});
