import type { Profiler, Session } from 'node:inspector';
import { builtinModule } from '../../base/builtin-module';
import { nodeFromProtocol, type V8Profile, type V8Profiler } from '../../wire/v8-profile';
import { withLateSamples } from './late-samples';

const BRIDGE_TITLE = 'profiler';
/** Flags with which Node, or a debugger, may have a session of its own on V8's profiler. */
const FLAGS_OF_OTHER_SESSIONS = /--(inspect|cpu.prof|[\w-]*(test.coverage|config.file))/;

/** Throws where Node was built without the inspector, or the permission model forbids it. */
export function connectInspector(): Session {
  const session = new (builtinModule('node:inspector').Session)();
  session.connect();
  return session;
}

/** Sends a command and returns its answer. A session on the thread that it inspects answers before `post` returns. */
export function ask<Answer = unknown>(session: Session, method: string, params: object = {}): Answer {
  let failure: Error | null = new Error(`The inspector did not answer ${method}`);
  let answer: unknown;
  session.post(method, params, (error, result) => ([failure, answer] = [error, result]));
  if (failure) throw failure;
  return answer as Answer;
}

function fromProtocol(profile: Profiler.Profile): V8Profile {
  const listed = {
    nodes: profile.nodes.map(nodeFromProtocol),
    startMicros: profile.startTime,
    endMicros: profile.endTime,
    samples: profile.samples ?? [],
    deltaMicros: profile.timeDeltas ?? [],
  };
  return withLateSamples(listed, profile.nodes);
}

/** Whether a session may be open that acts on each `console.profile`. Node's own print it, and a debugger shows it. */
function isConsoleWatched(): boolean {
  const { NODE_OPTIONS, NODE_V8_COVERAGE, VSCODE_INSPECTOR_OPTIONS } = process.env;
  return (
    Boolean(NODE_V8_COVERAGE || VSCODE_INSPECTOR_OPTIONS || builtinModule('node:inspector').url()) ||
    FLAGS_OF_OTHER_SESSIONS.test([...process.execArgv, NODE_OPTIONS].join(' '))
  );
}

/**
 * Keeps V8's profiler running while `work` stops one profile and starts the next. A profiler that starts anew walks the
 * whole heap, and never learns of the loops that were optimized as they ran. A session can have a second profile only
 * through `console.profile`.
 */
function bridging<Result>(work: () => Result): Result {
  const { console } = builtinModule('node:inspector');
  console.profile(BRIDGE_TITLE);
  try {
    return work();
  } finally {
    console.profileEnd(BRIDGE_TITLE);
  }
}

/** How many of our sessions are profiling. */
let sessionsInUse = 0;
const spareSessions: Session[] = [];

/**
 * Ending a session that has profiled also ends V8's precise coverage, whoever started that. So it is kept for the next
 * recording, unless the `console.profile` of another one's saves would keep starting it.
 */
function release(session: Session, isWatched: boolean): void {
  if (--sessionsInUse === 0 || isWatched) spareSessions.push(session);
  else session.disconnect();
}

export function startInspectorProfiler(periodMicros: number): V8Profiler {
  const spare = spareSessions.pop();
  const session = spare ?? connectInspector();
  const start = () => ask(session, 'Profiler.start');
  const stop = () => fromProtocol(ask<Profiler.StopReturnType>(session, 'Profiler.stop').profile);
  try {
    ask(session, 'Profiler.enable');
    ask(session, 'Profiler.setSamplingInterval', { interval: periodMicros });
    start();
  } catch (error) {
    session.disconnect();
    // A `console.profile` of the program's may be running in a spare session, which then cannot change its rate.
    if (spare) return startInspectorProfiler(periodMicros);
    throw error;
  }
  sessionsInUse++;
  // The program may delete the variable that started Node's session.
  const wasWatched = isConsoleWatched();
  const isWatched = () => wasWatched || isConsoleWatched();
  let hasStopped = false;

  function swap(): V8Profile {
    const profile = stop();
    start();
    return profile;
  }
  return {
    take: () => (isWatched() ? swap() : bridging(swap)),
    stop() {
      // The session may be another recording's by now.
      if (hasStopped) throw new Error('The profiler has stopped already');
      hasStopped = true;
      try {
        return stop();
      } finally {
        release(session, isWatched());
      }
    },
  };
}
