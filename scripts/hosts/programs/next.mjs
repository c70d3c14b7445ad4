// Next.js, which parses NODE_OPTIONS and builds it anew for its child processes. Another preload is in it already.
import { PATIENCE_MILLIS } from '../child.mjs';
import { anyContent, anyDuration, anyLineOrder } from '../masks.mjs';

const ROUTE = 'GET (no route)';

const base = {
  app: 'next',
  packages: ['next', 'react', 'react-dom'],
  env: {
    NEXT_TELEMETRY_DISABLED: '1',
    // By default `next dev` kills a server that takes 100 ms to stop, which a crowded machine can.
    NEXT_EXIT_TIMEOUT_MS: PATIENCE_MILLIS,
  },
  masks: [
    // Next says these only of a page that is slow to make.
    [/stdout$/, /^ ○ Compiling .*\n/gm, ''],
    [/stdout$/, /^([┌├└] . \S+)( \(\d+ ms\))? +/gm, '$1 '],
    anyDuration(/stdout$/),
    [/prerender-manifest\.json$/, /("previewMode\w+": )"\w+"/g, '$1RANDOM'],
    [/\.meta$/, /(LastModified":)\d+/, '$1CLOCK'],
    // Pages are listed as their builds end.
    [/pages-manifest\.json$/, /,$/gm, ''],
    anyLineOrder(/pages-manifest\.json$/),
    anyContent(/\.next\/(trace$|cache\/webpack\/)/),
  ],
};

const next = (...args) => ['run-next.js', ...args];
const isReady = (stdout) => stdout.includes('Ready in');

async function visit(trial) {
  await trial.request('/api/sum?of=next');
  await trial.request('/');
}

const plain = {
  'response to /api/sum?of=next': /^200 .*\n.*"preloaded":true/,
  'response to /': /preloaded: true/,
};

export const nextDev = {
  ...base,
  env: { ...base.env, NODE_OPTIONS: '--require ./preload.js' },
  async drive(trial) {
    const expected = { file: 'pages/api/sum.js', call: /checksum/, route: ROUTE };
    const host = await trial.serve('dev', next('dev', '--hostname', '127.0.0.1'), expected, isReady);
    await visit(trial);
    await trial.stop(host);
  },
  plain: { ...plain, 'dev status': /^0$/ },
  // Given time between two requests, Next's file watcher compiles again. These lines name no page.
  masks: [...base.masks, [/stdout$/, /^ ✓ Compiled in .*\n/gm, '']],
  // Written only if the server is idle for long enough.
  unstableFiles: [/\.next\/cache\/webpack\//],
};

export const nextBuild = {
  ...base,
  // Next treats this spelling differently.
  env: { ...base.env, NODE_OPTIONS: '--require=./preload.js' },
  async drive(trial) {
    await trial.run('build', next('build'), { file: 'app/next.config.js' });
    const expected = { file: 'pages/api/sum.js', call: /\.query\.of/, route: ROUTE };
    const host = await trial.serve('start', next('start', '--hostname', '127.0.0.1'), expected, isReady);
    await visit(trial);
    await trial.stop(host);
  },
  plain: { ...plain, 'build status': /^0$/, 'start status': /^0$/ },
};
