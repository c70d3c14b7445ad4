// Loads the engine into worker threads. A debugger's request to a worker that is ending can crash Node, or swallow the
// `terminate` that was to end it. So workers are asked only if none has started lately, and only while `terminate` waits.
import { setTimeout as sleep } from 'node:timers/promises';
import { causeOf } from '../../base/messages';
import { birthOf, idsIn } from '../processes';
import type { AttachedWorker, DebuggerClient } from './debugger-client';
import { holdingRequest, releasingRequest, workerRequest } from './in-target';
import type { EngineOrder, Order } from './order';
import { eventLoopCountOf } from './ports';

/** The threads of a process, if none of them was new. */
export type WorkerSurvey = 'none' | 'unsettled' | ReadonlySet<number>;

/** Node has this many event loops before it starts a worker or its debugger. */
const LOOPS_OF_NODE = 3;
const SETTLED_AGE_MS = 1000;
const LONGEST_WAIT_TO_SETTLE_MS = 3000;
const LOOK_EVERY_MS = 100;
/** A worker that was terminated just before the hold is gone by then. */
const TIME_TO_END_MS = 50;
const LONGEST_ANSWER_MS = 500;
/** The hold ends by itself after this, should we fail to release it. */
const LONGEST_HOLD_MS = 3000;

const UNSETTLED =
  'new threads keep starting, and reaching a worker as it ends could crash the process. Only standby covers such workers';

const threadsOf = (pid: number) => idsIn(`/proc/${pid}/task`);

export function mayHaveWorkers(pid: number): boolean {
  return eventLoopCountOf(pid) > LOOPS_OF_NODE;
}

export async function surveyWorkers(pid: number, stop: AbortSignal): Promise<WorkerSurvey> {
  for (const end = performance.now() + LONGEST_WAIT_TO_SETTLE_MS; mayHaveWorkers(pid);) {
    const threads = threadsOf(pid);
    if (threads.every((thread) => birthOf(thread).ageMillis >= SETTLED_AGE_MS)) return new Set(threads);
    if (performance.now() > end) return 'unsettled';
    await sleep(LOOK_EVERY_MS, undefined, { signal: stop });
  }
  return 'none';
}

/** The survey as it stands once the debugger is open, which has one thread of its own. */
export function confirmSurvey(pid: number, survey: WorkerSurvey): WorkerSurvey {
  if (typeof survey === 'string') return survey;
  return threadsOf(pid).filter((thread) => !survey.has(thread)).length > 1 ? 'unsettled' : survey;
}

/** Resolves with why this worker is left out, if it is. */
async function loadInWorker(
  client: DebuggerClient,
  engine: EngineOrder,
  worker: AttachedWorker,
): Promise<string | undefined> {
  const request = workerRequest(engine, worker);
  if (!request) return undefined;
  const inTime = (answer: Promise<unknown>) =>
    Promise.race([answer.then(() => true), sleep(LONGEST_ANSWER_MS, false)]);
  try {
    // A request to a blocked worker would wait there beyond the hold. This first one runs no JavaScript.
    if (!(await inTime(client.askWorker(worker, 'Runtime.getIsolateId', {}))))
      return 'it is blocked in a native call. Inject again once that has returned';
    await inTime(client.askWorker(worker, 'Runtime.evaluate', request));
    return undefined;
  } catch (error) {
    // A worker that has ended has nothing to sample.
    return /context/i.test(causeOf(error)) ? undefined : `it could not load the engine (${causeOf(error)})`;
  }
}

/** Resolves with why a worker is left out, if one is. */
export async function loadInWorkers(
  client: DebuggerClient,
  { engine, nodeVersion }: Order,
  survey: WorkerSurvey,
): Promise<string | undefined> {
  if (survey === 'none' || !(await client.evaluate(holdingRequest(LONGEST_HOLD_MS, nodeVersion))))
    return undefined;
  try {
    if (survey === 'unsettled') return UNSETTLED;
    await sleep(TIME_TO_END_MS);
    const workers = await client.meetWorkers();
    const failures = await Promise.all(workers.map((worker) => loadInWorker(client, engine, worker)));
    await client.leaveWorkers();
    return failures.find((failure) => failure !== undefined);
  } finally {
    await client.evaluate(releasingRequest());
  }
}
