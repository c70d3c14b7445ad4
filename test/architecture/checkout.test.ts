import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { projectRoot } from '../support/paths';

const git = (...args: string[]) => spawnSync('git', args, { cwd: projectRoot, encoding: 'utf8' });

// Such a file works for its author, and is missing from every clone.
test.runIf(git('rev-parse').status === 0)("no source file is hidden by the project's .gitignore", () => {
  const ignored = ['--others', '--ignored', '--exclude-from=.gitignore'];
  const { status, stdout } = git('ls-files', ...ignored, 'src', 'native', 'scripts');
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
