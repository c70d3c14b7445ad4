import { randomUUID } from 'node:crypto';
import { isMainThread } from 'node:worker_threads';
import { builtinModule } from '../../base/builtin-module';
import { causeOf } from '../../base/messages';
import type { V8Profile, V8Profiler } from '../../wire/v8-profile';
import { withLateSamples } from './late-samples';

interface FlatProfile {
  readonly nodes: readonly {
    readonly id: number;
    readonly children: number[];
    readonly hitCount: number;
    readonly callFrame: {
      readonly functionName: string;
      readonly scriptId: number;
      readonly url: string;
      /** 1-based, unlike the inspector's. */
      readonly lineNumber: number;
      readonly columnNumber: number;
      readonly lineTicks?: readonly { readonly line: number; readonly hitCount: number }[];
    };
  }[];
  readonly startTime: number;
  readonly endTime: number;
  readonly samples: number[];
  readonly timeDeltas: number[];
  /** The library keeps every profile until this is called. */
  delete(): void;
}

interface Library {
  setGenerateType(flatNodes: 1): void;
  setProfilesCleanupLimit(profiles: number): void;
  /** Throws while a profile is being taken. */
  setSamplingInterval(micros: number): void;
  startProfiling(title: string, recordSamples: true): void;
  stopProfiling(title: string): FlatProfile;
}

function loadLibrary(): Library {
  const before = Object.getOwnPropertyDescriptor(process, 'profiler');
  try {
    // A plain `require` would be seen by bundlers, which follow it into the library's installer and fail.
    return builtinModule('node:module').createRequire(__filename)('v8-profiler-next') as Library;
  } catch (error) {
    throw new Error(`it is not installed or not built (${causeOf(error)})`, { cause: error });
  } finally {
    // The library sets `process.profiler` as it loads. We undo that, as sampling must not change the host.
    if (before) Object.defineProperty(process, 'profiler', before);
    else Reflect.deleteProperty(process, 'profiler');
  }
}

function fromFlat(profile: FlatProfile): V8Profile {
  profile.delete();
  const listed = {
    nodes: profile.nodes.map(({ id, children, callFrame }) => ({
      id,
      children,
      name: callFrame.functionName,
      scriptId: String(callFrame.scriptId),
      url: callFrame.url,
      line: callFrame.lineNumber,
      column: callFrame.columnNumber,
      lineHits: (callFrame.lineTicks ?? []).map(({ line, hitCount }) => ({ line, hits: hitCount })),
    })),
    startMicros: profile.startTime,
    endMicros: profile.endTime,
    samples: profile.samples,
    deltaMicros: profile.timeDeltas,
  };
  return withLateSamples(listed, profile.nodes);
}

export function startV8ProfilerNext(periodMicros: number): V8Profiler {
  if (!isMainThread) throw new Error('it would crash the process if this worker were terminated');
  const library = loadLibrary();
  try {
    library.setSamplingInterval(periodMicros);
  } catch (error) {
    throw new Error('it is already in use, and has only one rate', { cause: error });
  }
  library.setGenerateType(1);
  library.setProfilesCleanupLimit(0);
  const start = () => {
    const title = randomUUID();
    library.startProfiling(title, true);
    return title;
  };
  let title = start();
  return {
    take() {
      // The next profile starts before this one stops, since V8 walks the whole heap whenever it starts from none.
      const ending = title;
      title = start();
      return fromFlat(library.stopProfiling(ending));
    },
    stop: () => fromFlat(library.stopProfiling(title)),
  };
}
