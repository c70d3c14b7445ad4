// Runs a workflow on this machine as GitHub would for a pull request. It knows only what the guide's workflow uses.
import { chmodSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';
import { run, succeeded } from '../../support/children';
import { tempFolder } from '../../support/folders';
import { BUILD_MILLIS, NPM_VARIABLES } from '../../support/packing';

type Texts = Record<string, string>;

interface Step {
  readonly id?: string;
  readonly if?: string;
  readonly uses?: string;
  readonly with?: { readonly path?: string; readonly 'fetch-depth'?: number };
  readonly run?: string;
  readonly env?: Texts;
  readonly 'working-directory'?: string;
}

interface Job {
  readonly if?: string;
  readonly env?: Texts;
  readonly outputs?: Texts;
  readonly permissions: Partial<Texts>;
  readonly steps: readonly Step[];
}

export interface Workflow {
  readonly permissions: object;
  /** Each needs those before it. */
  readonly jobs: Record<string, Job>;
}

export interface PullRequest {
  /** A repository whose HEAD is the merge commit. */
  readonly repository: string;
  readonly sha: string;
  readonly isFork?: boolean;
  /** The file in which the stand-in for `gh` keeps the comments. */
  readonly comments: string;
}

export interface JobResult {
  readonly result: 'success' | 'failure' | 'skipped';
  readonly outputs: Texts;
  readonly summary: string;
  readonly log: string;
}

const REPOSITORY = 'acme/shop';
const SKIPPED: JobResult = { result: 'skipped', outputs: {}, summary: '', log: '' };

export function parseWorkflow(text: string): Workflow {
  return (createRequire(__filename)('js-yaml') as { safeLoad(text: string): Workflow }).safeLoad(text);
}

/** The workflow's expressions are JavaScript too. */
function expand(text: string, context: object): string {
  return text.replace(/\$\{\{(.*?)\}\}/g, (_, code: string) =>
    String(
      (runInNewContext(code, { ...context, cancelled: () => false }) as string | boolean | undefined) ?? '',
    ),
  );
}

function expandAll(texts: Texts | undefined, context: object): Texts {
  return Object.fromEntries(Object.entries(texts ?? {}).map(([key, text]) => [key, expand(text, context)]));
}

function isDue({ if: condition }: Job | Step, context: object, hasFailed: boolean): boolean {
  // A condition that does not ask for the status holds only if all went well.
  if (hasFailed && !condition?.includes('cancelled()')) return false;
  return condition === undefined || expand(condition, context) === 'true';
}

function outputsIn(text: string): Texts {
  const entries = text.matchAll(/^(\w+)<<(\w+)\n([^]*?)\n\2$/gm);
  return Object.fromEntries(Array.from(entries, ([, name, , value]) => [name, value]));
}

async function checkOut({ with: inputs }: Step, repository: string, workspace: string): Promise<void> {
  const args = [
    `--depth=${inputs?.['fetch-depth'] ?? 1}`,
    pathToFileURL(repository).href,
    inputs?.path ?? '.',
  ];
  await succeeded(run('git', ['clone', ...args], { cwd: workspace }));
}

async function runJob(job: Job, context: object, pull: PullRequest): Promise<JobResult> {
  const workspace = tempFolder();
  const gh = `#!/bin/sh\nexec node '${join(__dirname, 'gh.cjs')}' "$@"\n`;
  const runner = tempFolder({ summary: '', gh });
  chmodSync(join(runner, 'gh'), 0o755);
  const steps: Record<string, { outputs: Texts }> = {};
  let [log, hasFailed] = ['', false];
  for (const step of job.steps) {
    if (!isDue(step, context, hasFailed)) continue;
    if (step.uses?.startsWith('actions/checkout@')) await checkOut(step, pull.repository, workspace);
    if (step.run === undefined) continue;
    const files = tempFolder({ script: step.run, output: '' });
    const env = {
      ...NPM_VARIABLES,
      // The optional engine's install script would try a download.
      npm_config_omit: 'optional',
      PATH: [runner, dirname(process.execPath), process.env.PATH].join(delimiter),
      COMMENTS: pull.comments,
      GITHUB_REPOSITORY: REPOSITORY,
      GITHUB_OUTPUT: join(files, 'output'),
      GITHUB_STEP_SUMMARY: join(runner, 'summary'),
      ...expandAll({ ...job.env, ...step.env }, context),
    };
    const cwd = join(workspace, step['working-directory'] ?? '');
    const ending = await run('bash', ['-e', join(files, 'script')], { cwd, env, timeoutMs: BUILD_MILLIS });
    log += ending.stdout + ending.stderr;
    hasFailed ||= ending.code !== 0;
    if (step.id) steps[step.id] = { outputs: outputsIn(readFileSync(env.GITHUB_OUTPUT, 'utf8')) };
  }
  return {
    result: hasFailed ? 'failure' : 'success',
    outputs: expandAll(job.outputs, { steps }),
    summary: readFileSync(join(runner, 'summary'), 'utf8'),
    log,
  };
}

export async function runWorkflow({ jobs }: Workflow, pull: PullRequest): Promise<Record<string, JobResult>> {
  const head = { sha: pull.sha, repo: { full_name: pull.isFork ? 'stranger/shop' : REPOSITORY } };
  const event = { number: 7, pull_request: { head } };
  const needs: Record<string, JobResult> = {};
  for (const [name, job] of Object.entries(jobs)) {
    const token = pull.isFork ? 'read' : job.permissions['pull-requests'];
    const context = { github: { repository: REPOSITORY, token, event }, needs };
    const hasFailed = Object.values(needs).some(({ result }) => result !== 'success');
    needs[name] = isDue(job, context, hasFailed) ? await runJob(job, context, pull) : SKIPPED;
  }
  return needs;
}
