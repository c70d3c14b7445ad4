// A single executable application. It takes no Node flags, so `register` reaches it through NODE_OPTIONS.
import fs from 'node:fs';
import { join } from 'node:path';
import { run } from '../../lib/project.mjs';

/** The marker in Node's binary that tells it that it holds a program. */
const FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';

function buildExecutable({ folder, node }) {
  const config = {
    main: 'main.js',
    output: 'sea.blob',
    assets: { manifest: 'package.json' },
    disableExperimentalSEAWarning: true,
  };
  fs.writeFileSync(join(folder, 'sea.json'), JSON.stringify(config));
  fs.copyFileSync(join(import.meta.dirname, '../apps/sea/main.js'), join(folder, 'main.js'));
  fs.copyFileSync(node, join(folder, 'tool'));
  const inFolder = (...args) => run(node, args, { cwd: folder, stdio: 'ignore' });
  inFolder('--experimental-sea-config', 'sea.json');
  inFolder('node_modules/.bin/postject', 'tool', 'NODE_SEA_BLOB', 'sea.blob', '--sentinel-fuse', FUSE);
  fs.rmSync(join(folder, 'main.js'));
}

export const sea = {
  app: 'sea',
  packages: ['postject'],
  install: buildExecutable,
  drive(trial) {
    const command = (flags) => ({
      words: ['./tool', 'one', '--two'],
      env: { NODE_OPTIONS: flags.join(' ') },
    });
    return trial.run('tool', command, { file: 'main.js' });
  },
  plain: { 'tool stdout': /isSea: true/, 'tool status': /^3$/, 'file app/tool.starts': /\nstarted\n$/ },
};
