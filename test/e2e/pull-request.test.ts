// Runs the workflow of the guide to CI, in a repository of the guide's files with a packed install.
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { run, succeeded } from '../support/children';
import { type Files, makeFolder, removeFolder, tempFolder, writeFiles } from '../support/folders';
import { install, packedTarball } from '../support/packing';
import { filesOf, inFolder, readGuide } from '../support/pages';
import { platformHasAddon } from '../support/paths';
import { canRun } from '../support/tools';
import { parseWorkflow, runWorkflow } from './pull-request/runner';

const { written, changed } = filesOf(readGuide('regression-in-ci.md'));
const text = written['.github/workflows/profiler.yml'];
const workflow = parseWorkflow(text);

test.runIf(canRun('actionlint', '--version'))('actionlint accepts the workflow', async () => {
  expect(await run('actionlint', ['-'], { input: text })).toMatchObject({ code: 0, stdout: '' });
});

test("no script holds an expression, and the job that may write runs none of the project's code", () => {
  const { compare, comment } = workflow.jobs;
  expect([...compare.steps, ...comment.steps].filter((step) => step.run?.includes('${{'))).toEqual([]);
  expect([workflow.permissions, compare.permissions]).toEqual([{}, { contents: 'read' }]);
  expect(comment.steps.filter((step) => step.uses)).toEqual([]);
});

describe.runIf(platformHasAddon && canRun('jq', '--version'))('a pull request', () => {
  const repository = makeFolder();
  const git = async (...args: string[]) => {
    const env = { GIT_CONFIG_GLOBAL: '/dev/null', EMAIL: 'test@example.invalid' };
    const ending = await succeeded(run('git', ['-c', 'user.name=test', ...args], { cwd: repository, env }));
    return ending.stdout.trim();
  };
  const commit = async (files: Files) => {
    writeFiles(repository, files);
    await git('add', '.');
    await git('commit', '--message=Change');
    return git('rev-parse', 'HEAD');
  };

  // The base has no benchmark yet.
  beforeAll(async () => {
    const packing = makeFolder();
    copyFileSync(await packedTarball(packing), join(repository, 'profiler.tgz'));
    removeFolder(packing);
    writeFiles(repository, { 'package.json': '{ "name": "shop" }' });
    await install(repository, ['--save-dev', '--package-lock-only', './profiler.tgz']);
    await git('init', '--initial-branch=main');
    await commit({ 'search.mjs': written['head/search.mjs'] });
  });
  afterAll(() => removeFolder(repository));

  /** More than a page of them. One is another workflow's, and in one a person has pasted our mark. */
  const others = [
    { user: { login: 'github-actions[bot]' }, body: 'Coverage is 90%.' },
    ...Array.from({ length: 40 }, () => ({ user: { login: 'ann' }, body: '<!-- profiler compare --> Why?' })),
  ].map((comment, at) => ({ id: at + 1, ...comment }));
  const commentsFile = () => join(tempFolder({ comments: JSON.stringify(others) }), 'comments');

  async function push(files: Files, comments: string, isFork = false) {
    await git('checkout', '--detach', 'main');
    const sha = await commit(files);
    await git('checkout', '-B', 'merge', 'main');
    await git('merge', '--no-ff', '--no-edit', sha);
    const { compare, comment } = await runWorkflow(workflow, { repository, sha, comments, isFork });
    const all = JSON.parse(readFileSync(comments, 'utf8')) as typeof others;
    expect(all.slice(0, others.length)).toEqual(others);
    return { sha, compare, comment, posted: all.slice(others.length).map(({ body }) => body) };
  }

  // The call takes many times as long and as many bytes, in 10 runs a side. Chance hides that in far under 1e-6.
  test('gets one comment, which a push with a regression updates', { timeout: 600_000 }, async () => {
    const comments = commentsFile();
    const broken = await push({ 'bench/run.mjs': 'throw new Error("no database");' }, comments);
    expect([broken.compare.result, broken.comment.result]).toEqual(['failure', 'success']);
    expect(broken.compare.log).toContain('no database');
    expect(broken.posted).toEqual([expect.stringContaining('The comparison failed.')]);

    const files = inFolder('', changed);
    const source = files['search.mjs'].replace('(found)', '(found /* $(touch x) "@ann" <img> */)');
    const slow = await push({ ...files, 'search.mjs': `// Moved.\n${source}` }, comments);
    expect([slow.compare.result, slow.comment.result]).toEqual(['failure', 'success']);
    expect(slow.posted, slow.compare.log).toEqual([
      `<!-- profiler compare -->\n\n${slow.compare.summary}\nFor ${slow.sha}.`,
    ]);
    const parts = slow.compare.summary.split(/^### /m).slice(1);
    expect(parts).toEqual([
      expect.stringMatching(/^.*busy time/),
      expect.stringMatching(/^.*bytes allocated/),
    ]);
    for (const part of parts) {
      const [, firstRow] = /#### Past the margin\n\n.*\n.*\n(.*)/.exec(part) ?? [];
      expect(firstRow, part).toContain(
        '| `structuredClone(found /* $(touch x) "@ann" <img> */)` | `search.mjs:4:10` in `search`, was line 3 |',
      );
    }
  });

  test('from a fork gets only the summary, and passes if its benchmark cannot run on the base', async () => {
    const files = { 'sort.mjs': 'export {};', 'bench/run.mjs': "import '../sort.mjs';" };
    const { compare, comment, posted } = await push(files, commentsFile(), true);
    expect([compare.result, comment.result, posted], compare.log).toEqual(['success', 'skipped', []]);
    expect(compare.summary).toMatch(/^Nothing was compared/);
  });
});
