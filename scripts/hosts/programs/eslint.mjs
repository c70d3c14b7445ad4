// ESLint on two worker threads, with a rule of the project's own. It fixes some problems and reports the rest.
import fs from 'node:fs';
import { join } from 'node:path';

/** ESLint times its workers, and warns if they took long to start. */
const NO_SPEED_WARNING = '--disable-warning=ESLintPoorConcurrencyWarning';

export const eslint = {
  app: 'eslint',
  packages: ['eslint'],
  async drive(trial) {
    fs.mkdirSync(join(trial.folder, 'src'));
    for (const name of ['a', 'b', 'c', 'd']) {
      fs.writeFileSync(
        join(trial.folder, `src/${name}.js`),
        `var ${name} = 1;\nexport default ${name} == 2;\n`,
      );
    }
    const flags = ['--config', 'lint.config.js', '--fix', '--concurrency', '2'];
    await trial.run('lint', [NO_SPEED_WARNING, 'node_modules/eslint/bin/eslint.js', ...flags, 'src'], {
      file: 'app/lint.config.js',
    });
  },
  plain: { 'lint stdout': /8 problems/, 'lint status': /^1$/, 'file app/src/d.js': /const d/ },
};
