// Finds out which engine runs here and why, whether it is right, and what else works.
import { causeOf } from '../base/messages';
import { modeFromVariables } from '../modes/continuous/variables';
import { chosenEngine, type Obstacle, whyEngineIsIgnored } from '../sampling/obstacles';
import { settingsFromVariables } from '../sampling/options';
import { isNodeTooOld, OLDEST_NODE } from '../sampling/runtime';
import { type Check, type Diagnosis, sentence, STATUSES } from './check';
import { checkAttach, checkContinuous, checkMemory } from './features';
import { checkKnownAnswer, type KnownAnswerRun, runKnownAnswer } from './known-answer';
import { distPath, type Trials } from './trials';

function checkNode(): Check[] {
  if (!isNodeTooOld()) return [];
  const message = `Node ${process.versions.node} is too old for this package.`;
  return [
    {
      name: 'node',
      status: 'failed',
      code: 'node-version',
      message,
      fix: `Use Node ${OLDEST_NODE} or later.`,
    },
  ];
}

/** The trials run without these variables, but the user's program would not. */
function checkVariables(): Check[] {
  const { env } = process;
  const name = 'variables';
  try {
    const isOff = modeFromVariables(env, {}) === 'off';
    if (isOff)
      return [{ name, status: 'limited', code: 'off', message: 'PROFILER_MODE is off.', fix: 'Unset it.' }];
    settingsFromVariables(env);
  } catch (error) {
    const fix = 'Correct or unset it. Until then, programs run unsampled.';
    return [{ name, status: 'failed', code: 'invalid', message: sentence(causeOf(error)), fix }];
  }
  const message = whyEngineIsIgnored(env.PROFILER_ENGINE);
  return message ? [{ name, status: 'limited', code: 'ignored', message, fix: 'Correct or unset it.' }] : [];
}

/** What would keep the native engine from running if PROFILER_ENGINE allowed it. */
async function findObstacle(trials: Trials): Promise<Obstacle | undefined> {
  const { failure, stdout } = await trials.start([distPath('doctor', 'engine-probe.js')], {
    PROFILER_MODE: 'off',
  }).ended;
  if (!failure) return JSON.parse(/^\{"code".*/m.exec(stdout)?.[0] ?? 'null') as Obstacle | undefined;
  const fix = 'install the package again, and use PROFILER_ENGINE=inspector if that does not help';
  return { code: 'crashed', reason: `a process that started the native engine ${failure}`, fix };
}

async function checkFallback(engine: string | null, trials: Trials): Promise<Check> {
  const chosen = process.env.PROFILER_ENGINE;
  const isChosen = chosen && chosen !== 'native' && !whyEngineIsIgnored(chosen);
  const obstacles = [isChosen ? chosenEngine(chosen) : [], (await findObstacle(trials)) ?? []].flat();
  const because = obstacles.map(({ reason }) => reason).join(', and ');
  const fixes = obstacles.flatMap(({ fix }) => fix ?? []).join(', and ');
  return {
    name: 'engine',
    status: 'limited',
    code: obstacles.at(0)?.code ?? 'not-started',
    message: `The ${engine} engine runs, whose results are approximate${because && `, because ${because}`}.`,
    fix: fixes ? sentence(fixes) : undefined,
  };
}

async function checkFailure(message: string, trials: Trials): Promise<Check> {
  const obstacle = await findObstacle(trials);
  // A refusal to sample gives the fix itself, and a crash does not.
  const fix = obstacle?.fix && !message.includes(obstacle.fix) ? sentence(obstacle.fix) : undefined;
  return { name: 'engine', status: 'failed', code: obstacle?.code ?? 'not-started', message, fix };
}

/** What the engine itself found wrong with this system or this Node, among the profile's notices. */
function checkNotices({ notices }: KnownAnswerRun): Check[] {
  const fix = 'For exact shares, run the program in an ordinary container or virtual machine.';
  return notices.flatMap(({ code, message }): Check[] => {
    if (code === 'timing') return [{ name: 'timing', status: 'limited', code: 'sandbox', message, fix }];
    return code === 'recording' ? [{ name: 'recording', status: 'limited', code: 'notice', message }] : [];
  });
}

async function checkSampling(run: KnownAnswerRun, trials: Trials): Promise<Check[]> {
  const { engine } = run.overview;
  const native: Check = { name: 'engine', status: 'ok', message: 'The native engine runs.' };
  const [engineCheck, ...features] = await Promise.all([
    engine === 'native' ? native : checkFallback(engine, trials),
    checkMemory(trials),
    checkContinuous(trials),
    checkAttach(trials, engine),
  ]);
  return [engineCheck, ...checkNotices(run), checkKnownAnswer(run), ...features];
}

export async function diagnose(trials: Trials): Promise<Diagnosis> {
  // Alone, so that the other trials do not crowd it.
  const run = await runKnownAnswer(trials);
  const sampling =
    typeof run === 'string' ? [await checkFailure(run, trials)] : await checkSampling(run, trials);
  const checks = [...checkNode(), ...checkVariables(), ...sampling];
  return {
    status: STATUSES[Math.max(...checks.map(({ status }) => STATUSES.indexOf(status)))],
    node: process.versions.node,
    platform: process.platform,
    arch: process.arch,
    engine: typeof run === 'string' ? null : run.overview.engine,
    checks,
  };
}
