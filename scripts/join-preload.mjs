// Node takes longer to find and open the dozen small modules that `register` needs than to run them, so they are
// joined into one. It stays in dist/modes/, so each path that is loaded later must hold from there.
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { root } from './lib/project.mjs';

// Joining the sources, and not the compiler's output, puts them in one scope with no wrapper around each.
buildSync({
  entryPoints: [join(root, 'src/modes/preload.ts')],
  outfile: join(root, 'dist/modes/preload.js'),
  absWorkingDir: root,
  bundle: true,
  minifyWhitespace: true,
  lineLimit: 200,
  platform: 'node',
  packages: 'external',
  external: [
    '../sampling/fallback/engines',
    '../counting/counter',
    '../instrument/index',
    './continuous/thread',
  ],
});

// The stub is copied out of the package, and any Node may be told to load it.
buildSync({
  entryPoints: [join(root, 'src/modes/profiler-stub.ts')],
  outfile: join(root, 'dist/modes/profiler-stub.js'),
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'es2015',
  supported: { 'node-colon-prefix-require': false, 'node-colon-prefix-import': false },
  banner: { js: '// Loads the "profiler" package into the children and workers of a profiled program.' },
});
