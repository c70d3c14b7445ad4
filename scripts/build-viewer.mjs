// Bundles src/viewer/ into dist/html/assets.js: the scripts and the style sheet that every HTML report holds.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { main, root } from './lib/project.mjs';

/** The most that the viewer may add to a profile's data. */
const MOST_BYTES = 260_000;

await main(async () => {
  const licence = readFileSync(join(root, 'node_modules/preact/LICENSE'), 'utf8');
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: {
      loader: 'src/viewer/loader.ts',
      viewer: 'src/viewer/main.tsx',
      worker: 'src/viewer/worker/main.ts',
      style: 'src/viewer/styles/index.css',
    },
    outdir: 'dist/html',
    write: false,
    metafile: true,
    bundle: true,
    minify: true,
    target: ['chrome111', 'firefox115', 'safari16.4'],
    alias: { 'string-width': './src/viewer/text-width.ts' },
  });
  const textOf = (name) => outputFiles.find(({ path }) => path.endsWith(name)).text;
  const packed = (name) => gzipSync(textOf(name), { level: 9 }).toString('base64');
  const hashOf = (name) => `'sha256-${createHash('sha256').update(textOf(name)).digest('base64')}'`;
  const assets = {
    loader: `/*! The viewer includes Preact.\n\n${licence.replaceAll('\r', '')}*/\n${textOf('loader.js')}`,
    viewer: packed('viewer.js'),
    viewerHash: hashOf('viewer.js'),
    worker: packed('worker.js'),
    style: packed('style.css'),
    styleHash: hashOf('style.css'),
  };
  const all = Object.values(assets).join('');

  const onOwnThread = Object.keys(metafile.outputs['dist/html/viewer.js'].inputs);
  const analysis = onOwnThread.find((path) => /^src\/(?:viewer\/worker\/|query\/reader)/.test(path));
  if (analysis) throw new Error(`${analysis} would run on the page's own thread, and belongs in the worker`);
  const stranger = Object.keys(metafile.inputs).find((path) => /node_modules\/(?!preact\/)/.test(path));
  if (stranger) throw new Error(`the viewer includes ${stranger}, whose licence it does not carry`);
  if (/<\/(?:script|style)|<!--|[\0\r]/i.test(all)) throw new Error('HTML would misread the viewer');
  const size = Buffer.byteLength(all);
  if (size > MOST_BYTES) throw new Error(`the viewer has ${size} bytes, over the limit of ${MOST_BYTES}`);

  mkdirSync(join(root, 'dist/html'), { recursive: true });
  writeFileSync(join(root, 'dist/html/assets.js'), `module.exports = ${JSON.stringify(assets, null, 2)};\n`);
});
