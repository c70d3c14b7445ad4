// One injection: open the process's debugger unless it is open, load the engine through it, and close what we opened.
import { setTimeout as sleep } from 'node:timers/promises';
import { causeOf } from '../../base/messages';
import { isInStandby, statusFieldsOf, statusOf } from '../processes';
import { DebuggerClient, debuggerUrlAt } from './debugger-client';
import { closingRequest, type MainThreadAnswer, mainThreadRequest, sparingRequest } from './in-target';
import { type DebuggerFlags, debuggerFlagsIn, flagsOf } from './node-flags';
import { type Order, type Outcome, Refused } from './order';
import { isListening, type ListeningSocket, socketsOf } from './ports';
import { isAlive, type Signalled, signalSafely } from './signal';
import { activityOf, holdsDebuggerSignal } from './threads';
import { takeTurn } from './turn';
import { confirmSurvey, loadInWorkers, surveyWorkers, type WorkerSurvey } from './workers';

export interface Progress {
  /** Once this is aborted, nothing more is sent or loaded. A debugger that we opened is still closed. */
  readonly stop: AbortSignal;
  /** Called once the process has been sent a signal or a request, which cannot be taken back. */
  onContact(): void;
}

interface OpenDebugger {
  readonly socket: ListeningSocket;
  readonly url: string;
}

interface Visit extends OpenDebugger {
  readonly wasSignalled: boolean;
  readonly workers: WorkerSurvey;
}

const QUICK_LOOKS = 200;
const QUICK_LOOK_MS = 5;
const SLOW_LOOK_MS = 50;
/** A loop that has turned has served the signal. We look this many more times, in case Node's own thread is slow. */
const LOOKS_AFTER_TURN = 60;
const TRIES = 20;

/** A debugger that someone else opened. */
async function findOpenDebugger(pid: number, flags: DebuggerFlags): Promise<OpenDebugger | undefined> {
  // One that opened at start came before any socket of the program's.
  const isFirst = (index: number) => index === 0 && flags.port === 0 && flags.opensAtStart;
  const socket = socketsOf(pid).find(({ port }, index) => port === flags.port || isFirst(index));
  const url = socket && (await debuggerUrlAt(socket));
  return socket && url ? { socket, url } : undefined;
}

/**
 * Waits for the debugger to open, for as long as it still might: a process that is inside a native call serves the
 * signal only when that returns. Undefined if the signal was served and nothing opened.
 */
async function awaitOpening(order: Order, flags: DebuggerFlags, { watch, loop }: Signalled) {
  const { pid } = order;
  let loopTime: number | undefined;
  for (let looks = 0, looksAfterTurn = 0; looksAfterTurn < LOOKS_AFTER_TURN; looks++) {
    if (!isAlive(order)) throw new Refused('ended');
    for (const socket of watch.look()) {
      const url = await urlOfNewSocket(order, socket);
      if (url) return { socket, url };
      if (socket.port === flags.port && isListening(socket)) throw leftOpen(socket);
      watch.ruleOut(socket);
    }
    await sleep(looks < QUICK_LOOKS ? QUICK_LOOK_MS : SLOW_LOOK_MS);
    if (!loop || looks < QUICK_LOOKS) continue;
    const isHeldUp = statusOf(pid)?.isStopped === true || holdsDebuggerSignal(statusFieldsOf(pid)('ShdPnd'));
    if (isHeldUp) [loopTime, looksAfterTurn] = [undefined, 0];
    else if ((loopTime ??= loop.time) !== loop.time || activityOf(pid, loop.pollDescriptor) === 'idle')
      looksAfterTurn++;
  }
  return undefined;
}

/** A process that is stopped just as its debugger opens is asked again. */
async function urlOfNewSocket(order: Order, socket: ListeningSocket): Promise<string | undefined> {
  for (;;) {
    const url = await debuggerUrlAt(socket);
    if (url !== undefined || !isAlive(order) || !statusOf(order.pid)?.isStopped) return url;
  }
}

function leftOpen({ host, port }: ListeningSocket): Refused {
  return new Refused('leftOpen', `${host}:${port}`);
}

async function load(client: DebuggerClient, order: Order, { wasSignalled, workers }: Visit) {
  // The engine starts threads of its own, so the others are counted first.
  const survey = confirmSurvey(order.pid, workers);
  const answer = (await client.evaluate(mainThreadRequest(order.engine, wasSignalled))) as MainThreadAnswer;
  const { isDisarmed, isShielded, isInjected, failure } = answer;
  const result = (outcome: Outcome) => ({ isDisarmed, outcome: { ...outcome, isShielded } });
  if (failure !== undefined) return result({ refusal: 'failed', detail: causeOf(failure) });
  const detail = isInjected ? await loadInWorkers(client, order, survey) : undefined;
  return result(detail === undefined ? {} : { refusal: 'workers', detail });
}

/** Loads the engine, and closes the debugger if we opened it. */
async function visit(order: Order, plan: Visit, stop: AbortSignal) {
  const { socket, url, wasSignalled } = plan;
  let loaded: { isDisarmed: boolean; outcome: Outcome } | undefined;
  let failure: unknown;
  // A request fails if it finds the program's stack nearly full, so it is tried again.
  for (let tries = 1; tries <= 2 * TRIES && isListening(socket); tries++) {
    let client: DebuggerClient | undefined;
    try {
      client = await DebuggerClient.connect(url);
      if (wasSignalled && tries <= TRIES) await client.evaluate(sparingRequest(order.nodeVersion));
      if (!stop.aborted && tries <= TRIES) loaded ??= await load(client, order, plan);
      if (!wasSignalled) break;
      // This is answered by hanging up.
      await client.evaluate(closingRequest(loaded?.isDisarmed ?? false));
    } catch (error) {
      failure ??= error;
      await sleep(QUICK_LOOK_MS * tries);
    } finally {
      // A process that ends waits for its debugger's clients to leave.
      client?.disconnect();
    }
  }
  if (wasSignalled && isListening(socket)) throw leftOpen(socket);
  if (!isAlive(order)) throw new Refused('ended');
  if (loaded) return loaded.outcome;
  return stop.aborted || isInStandby(order.pid)
    ? {}
    : { refusal: 'failed' as const, detail: causeOf(failure) };
}

/** Resolves only once no debugger that we opened is open, or can still open. */
export async function inject(order: Order, progress: Progress): Promise<Outcome> {
  const { pid } = order;
  await takeTurn(order, progress.stop);
  // Another command has had its turn meanwhile.
  if (order.engine.entersStandby && !order.engine.ignoresParent && isInStandby(pid)) return {};
  const flags = debuggerFlagsIn(flagsOf(pid));
  if (!flags.tellsUrl) throw new Refused('secret');
  const open = await findOpenDebugger(pid, flags);
  const workers = await surveyWorkers(pid, progress.stop);
  const signalled = open ? undefined : await signalSafely(order, flags, progress.stop);
  progress.onContact();
  const found = signalled ? await awaitOpening(order, flags, signalled) : open;
  if (!found) return { refusal: 'noDebugger' };
  return visit(order, { ...found, wasSignalled: signalled !== undefined, workers }, progress.stop);
}
