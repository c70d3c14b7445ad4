// The entry to tracking: `track` wraps a function, and `beginCall` times a call by hand. Loading this file lets the
// thread's recordings take tracked calls.
import { join } from 'node:path';
import type { AnyFunction } from '../base/any-function';
import { ProfilerError } from '../base/errors';
import { say } from '../base/messages';
import { isBundled } from '../base/location';
import { joinSession, running } from '../sampling/running';
import type { Call } from './call';
import { isConstructor, imitating } from './imitate';
import { whyNotWrappable } from './unwrappable';
import { runIn, timedConstructor, timedMethod } from './pass-through';
import { Session } from './session';
import type { RunningWithCalls, SharedSession } from './shared-session';

/** A call that is begun and ended by hand. */
export interface OpenCall {
  /** Runs `fn` as part of the call, with all the work that it starts. */
  run<Result>(fn: (...args: never[]) => Result, thisArg?: unknown, args?: readonly unknown[]): Result;
  /** Gives the call the rest of the current callback, and later callbacks of the same async resource. */
  enter(): void;
  /** Ends the call, under `finalName` if that is given. Later calls of `end` do nothing. */
  end(finalName?: string): void;
}

// Readers count code in these folders as the profiler's own. In a bundle they would be the program's folders.
if (!isBundled) {
  for (const folder of ['tracking', 'instrument', 'labels'])
    running.ownFolders.add(join(__dirname, '..', folder));
}
if (!running.openSession) {
  running.openSession = () => new Session(running.ownFolders);
  running.recordings.forEach(joinSession);
}

const MOST_WARNINGS = 20;
const refusedNames = new Set<string>();

function warnUntracked(name: string, reason: string): void {
  if (refusedNames.has(name) || refusedNames.size === MOST_WARNINGS) return;
  refusedNames.add(name);
  say(`${name} is not tracked: ${reason}.`);
}

export function track<Fn>(name: string, fn: Fn): Fn {
  if (typeof name !== 'string' || name.trim() === '' || typeof fn !== 'function') {
    throw new ProfilerError(
      'ERR_PROFILER_INVALID_OPTION',
      "track needs a name and a function, as in track('checkout', checkout).",
    );
  }
  const original = fn as AnyFunction;
  const reason = whyNotWrappable(original);
  if (reason !== undefined) {
    warnUntracked(name, reason);
    return fn;
  }
  const timed = isConstructor(original) ? timedConstructor : timedMethod;
  return imitating(original, timed(name, original)) as Fn;
}

class CallByHand implements OpenCall {
  constructor(
    private readonly session: SharedSession,
    private readonly call: Call,
  ) {}

  /** Bound, and not a method: readers count all that runs under a frame of this file as the profiler's own. */
  get run(): OpenCall['run'] {
    return runIn.bind(undefined, this.session, this.call) as OpenCall['run'];
  }

  enter(): void {
    this.session.callbacks.adopt(this.call);
  }

  end(finalName?: string): void {
    this.session.endAsync(this.call, finalName);
  }
}

/**
 * Begins a call with no parent. Returns undefined if nothing is sampling. A condition of `until` matches the call by
 * its provisional name and by its final name.
 */
export function beginCall(provisionalName: string): OpenCall | undefined {
  const { session } = running as RunningWithCalls;
  if (!session) return undefined;
  return new CallByHand(session, session.beginOutside(session.names.get(provisionalName)));
}
