import type { Profiler, Session } from 'node:inspector';
import { builtinModule } from '../../base/builtin-module';
import { nodeFromProtocol, type V8Profile, type V8Profiler } from '../../wire/v8-profile';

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
  return {
    nodes: profile.nodes.map(nodeFromProtocol),
    startMicros: profile.startTime,
    endMicros: profile.endTime,
    samples: profile.samples ?? [],
    deltaMicros: profile.timeDeltas ?? [],
  };
}

export function startInspectorProfiler(periodMicros: number): V8Profiler {
  const session = connectInspector();
  const start = () => ask(session, 'Profiler.start');
  const stop = () => fromProtocol(ask<Profiler.StopReturnType>(session, 'Profiler.stop').profile);
  try {
    ask(session, 'Profiler.enable');
    ask(session, 'Profiler.setSamplingInterval', { interval: periodMicros });
    start();
  } catch (error) {
    session.disconnect();
    throw error;
  }
  return {
    take() {
      const profile = stop();
      start();
      return profile;
    },
    stop() {
      try {
        return stop();
      } finally {
        session.disconnect();
      }
    },
  };
}
