// Hands the run to each child process as it starts. We add nothing to the host's own variables, so a tool that parses
// and rebuilds NODE_OPTIONS cannot damage our flag.
import { subscribe } from 'node:diagnostics_channel';
import { basename } from 'node:path';
import { registerPath } from '../../base/location';
import { SIDE_PROCESS_VARIABLE, spawnSyncBinding } from '../side-process';
import { type StubChoice, chooseStub } from './choose-stub';
import { type Command, type CommandFacts, factsOf, spellingIn } from './command';
import { addRun, RUN_VARIABLE } from './handover';
import { withPreload } from './preload-flags';
import { isSampling, type Run } from './run';
import { noteUnsampled } from './unsampled';

/** The request that every function of `child_process` finally passes to Node's internals. */
interface SpawnRequest {
  readonly file: string;
  readonly args?: readonly string[];
  readonly envPairs?: readonly string[];
  readonly cwd?: string;
  readonly uid?: number;
}

interface Spawner {
  spawn: (request: SpawnRequest) => unknown;
}

type Child = Command & Pick<SpawnRequest, 'uid'>;

/**
 * Matches a shell's `NODE_OPTIONS=…` that drops the old value. cross-env is exempt: it is Node, so it hands the run on.
 */
const REPLACES_OPTIONS =
  /(\bNODE_OPTIONS|\$env:NODE_OPTIONS +)=(?<!cross-env .{0,200})(?!.{0,200}(\$\{?(env:)?|%)NODE_OPTIONS)/;

/** Whether the child gets most of this process's variables, and not just a chosen few. */
function inherits(env: NodeJS.ProcessEnv): boolean {
  const names = Object.keys(process.env);
  return 2 * names.filter((name) => name in env).length >= names.length;
}

/**
 * The stub for a child, or the reason why it gets none. Undefined if it gets none and shows no sign of starting Node.
 */
function choiceFor(
  child: Child,
  { isNode, isElectron, isSandbox, text }: CommandFacts,
): StubChoice | undefined {
  const { env, cwd, uid } = child;
  const unfollowed = (reason: string) => (isNode || /\bnode\b/.test(text) ? { reason } : undefined);
  if (isElectron) return { reason: 'it runs in Electron' };
  if (isSandbox) return unfollowed('a container or a sandbox cannot see our preload');
  if (typeof uid === 'number' && uid !== process.geteuid?.()) return unfollowed('it runs as another user');
  // A program that was given only a few chosen variables would notice ours. Only Node removes them again.
  if (!isNode && !inherits(env)) return unfollowed('the command was given variables of its own');
  return chooseStub({
    text,
    cwd,
    isNode,
    hasNodeOptions: env[spellingIn(env, 'NODE_OPTIONS')] !== undefined,
  });
}

/** The variables to start a child with, so that it joins the run. If that is not safe, the report is told why. */
export function followedVariables(child: Child, run: Run): NodeJS.ProcessEnv {
  const env = { ...child.env };
  const optionsName = spellingIn(env, 'NODE_OPTIONS');
  const options = env[optionsName] ?? '';
  const facts = isSampling(run) ? factsOf(child) : undefined;
  const choice =
    facts && choiceFor(child, { ...facts, text: `${facts.text}\n${options && `node ${options}`}` });
  if (choice?.stub) env[optionsName] = withPreload(env[optionsName], choice.stub);
  // A child that loads `register` by itself would otherwise begin a run of its own.
  const flags = `${child.args.join(' ')} ${options}`;
  if (choice?.stub || flags.includes('profiler/register') || flags.includes(registerPath())) addRun(env, run);

  // The arguments may hold secrets, so the notice has only the program's name.
  const name = JSON.stringify(basename(child.file));
  const subject =
    facts?.isNode || facts?.isElectron ? `A child process, ${name},` : `Any Node that ${name} started`;
  if (choice?.reason) noteUnsampled(run, `${subject} was not sampled, because ${choice.reason}.`);
  else if (choice && !facts.isNode && REPLACES_OPTIONS.test(facts.text))
    noteUnsampled(
      run,
      `${subject} after replacing NODE_OPTIONS was not sampled. Keep ${process.platform === 'win32' ? '%NODE_OPTIONS%' : '$NODE_OPTIONS'} in the new value.`,
    );
  return env;
}

function followedRequest(request: SpawnRequest, run: Run): SpawnRequest {
  try {
    const { file, args = [], envPairs, cwd, uid } = request;
    if (!envPairs) return request;
    const nameEnd = (pair: string) => pair.indexOf('=', 1);
    const env = Object.fromEntries(
      envPairs.map((pair) => [pair.slice(0, nameEnd(pair)), pair.slice(nameEnd(pair) + 1)]),
    );
    // Our side processes are not sampled. A child that already has a run got it from a host that is `profiler run`.
    if (env[SIDE_PROCESS_VARIABLE] || env[RUN_VARIABLE]) return request;
    const followed = followedVariables({ file, args: args.slice(1), env, cwd: cwd ?? undefined, uid }, run);
    if (!followed[RUN_VARIABLE]) return request;
    const optionsName = spellingIn(env, 'NODE_OPTIONS');
    const pairs = envPairs.filter((pair) => !pair.startsWith(`${optionsName}=`));
    for (const name of [optionsName, RUN_VARIABLE])
      if (name in followed) pairs.push(`${name}=${followed[name]}`);
    return Object.assign(Object.create(null) as object, request, { envPairs: pairs });
  } catch {
    // For example, the working folder has been deleted.
    noteUnsampled(run, 'A child process was not sampled, because its command could not be examined.');
    return request;
  }
}

/** Patching the binding catches every synchronous call, even through a function that was imported before we loaded. */
function synchronousSpawner(): Spawner | undefined {
  try {
    return spawnSyncBinding() as Spawner;
  } catch {
    // The permission model forbids it.
    return undefined;
  }
}

/** For when the binding is out of reach. A synchronous call then cannot be followed, so the report gets a notice. */
function reportSynchronousCalls(run: Run): void {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Plain sampling does not load it.
  const functions = require('node:child_process') as Record<string, () => unknown>;
  const notice = 'Any Node that a synchronous call started under the permission model was not sampled.';
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    functions[name] = new Proxy(functions[name], {
      apply(call, self, args) {
        if (isSampling(run)) noteUnsampled(run, notice);
        return Reflect.apply(call, self, args) as unknown;
      },
    });
  }
}

export function followChildren(run: Run): void {
  // Node publishes each ChildProcess from its constructor, just before it calls `spawn` on it.
  subscribe('child_process', (message) => {
    const child = (message as { process: Spawner }).process;
    Object.defineProperty(child, 'spawn', {
      configurable: true,
      writable: true,
      value(request: SpawnRequest) {
        Reflect.deleteProperty(child, 'spawn');
        return child.spawn(request && followedRequest(request, run));
      },
    });
  });
  // Node goes on to use the array of variables that it publishes, so we change that in place.
  subscribe('process.execve', (message) => {
    const { execPath, args, env } = message as { execPath: string; args: string[]; env: string[] };
    const { envPairs = [] } = followedRequest({ file: execPath, args, envPairs: [...env] }, run);
    env.splice(0, Infinity, ...envPairs);
  });
  const spawner = synchronousSpawner();
  if (!spawner) return reportSynchronousCalls(run);
  const { spawn } = spawner;
  spawner.spawn = (request) => spawn.call(spawner, followedRequest(request, run));
}
