// Tries the features that need more of a machine than sampling time does, each as a user would.
import { once } from 'node:events';
import { causeOf } from '../base/messages';
import { loadProfileData } from '../formats/load';
import { ask } from '../query/questions';
import { Reader } from '../query/reader';
import { type Check, sentence } from './check';
import { distPath, type Trial, type TrialEnding, type Trials } from './trials';

/** Holds about 40 times the mean gap between sampled allocations. */
const ALLOCATES = 'globalThis.kept = Array.from({ length: 250000 }, (_, index) => ({ index }))';
const WAITS_FOR_STDIN = 'console.log("ready"); process.stdin.resume()';

function unavailable(name: Check['name'], message: string): Check {
  return { name, status: 'limited', code: 'unavailable', message: sentence(message) };
}

function crashed(name: Check['name'], { failure }: TrialEnding): Check {
  return { name, status: 'failed', code: 'crashed', message: `A program that tried it ${failure}.` };
}

const statusOf = (path: string, metric?: 'retained') =>
  ask(new Reader(loadProfileData([path])), 'status', { metric });

export async function checkMemory(trials: Trials): Promise<Check> {
  const [name, output] = ['memory', trials.pathOf('memory.prof')] as const;
  const ending = await trials.startSampled(['-e', ALLOCATES], {
    PROFILER_OUTPUT: output,
    PROFILER_MEMORY: '1',
  }).ended;
  if (ending.failure) return crashed(name, ending);
  const refusal = ending.messages.find((message) => message.startsWith('Allocations are not sampled'));
  if (refusal) return unavailable(name, refusal);
  try {
    const { overview } = statusOf(output, 'retained');
    if (overview.samples === 0) return unavailable(name, 'no allocation was sampled');
    if (overview.engine === 'native') return { name, status: 'ok', message: '--memory samples allocations.' };
    const message = '--memory gives only the bytes in use, by function. The rest needs the native engine.';
    return { name, status: 'limited', code: 'approximate', message };
  } catch (error) {
    return unavailable(name, causeOf(error));
  }
}

export async function checkContinuous(trials: Trials): Promise<Check> {
  const [name, output] = ['continuous', trials.pathOf('continuous')] as const;
  const variables = { PROFILER_OUTPUT: output, PROFILER_MODE: 'continuous' };
  const ending = await trials.startSampled(['-e', ALLOCATES], variables).ended;
  if (ending.failure) return crashed(name, ending);
  const refusal = ending.messages.find((message) => message.endsWith(' runs unsampled.'));
  if (refusal) return unavailable(name, refusal);
  try {
    statusOf(output);
    return { name, status: 'ok', message: 'Continuous mode writes its files.' };
  } catch (error) {
    return unavailable(name, causeOf(error));
  }
}

async function attachTo(target: Trial, trials: Trials): Promise<TrialEnding> {
  await Promise.race([target.ended, target.child.stdout && once(target.child.stdout, 'data')]);
  const flags = ['--for', '50ms', '-o', trials.pathOf('attached.prof')];
  const ending = await trials.start([
    distPath('cli', 'main.js'),
    'attach',
    String(target.child.pid),
    ...flags,
  ]).ended;
  target.child.stdin?.end();
  return ending;
}

export async function checkAttach(trials: Trials, engine: string | null): Promise<Check> {
  const name = 'attach';
  if (engine !== 'native') return unavailable(name, '`attach` and `top` need the native engine');
  const target = trials.startSampled(['-e', WAITS_FOR_STDIN], { PROFILER_MODE: 'standby' });
  const client = await attachTo(target, trials);
  const ending = await target.ended;
  if (ending.failure) return crashed(name, ending);
  if (!client.failure)
    return { name, status: 'ok', message: '`attach` and `top` reach a process in standby.' };
  return unavailable(
    name,
    ending.messages.at(-1) ?? client.messages.at(-1) ?? `\`attach\` ${client.failure}`,
  );
}
