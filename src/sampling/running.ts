// The state that connects this thread's recordings with its tracked calls, labels and spans. Every installed copy of this
// package on the thread shares it, so no property that can be reached from `running` may be renamed.
import { channel } from 'node:diagnostics_channel';

import type { EngineRecording, Probe, Recording } from './engine';

export interface RunningRecording {
  readonly stream: EngineRecording;
  readonly until?: string;
  readonly captures?: number;
  readonly traces?: boolean;
  /** Called after each call that `until` captures. If `isLast` is set, it must stop the recording. */
  readonly onCapture?: (name: string, millis: number, isLast: boolean) => void;
}

/** What a recording needs of the code that times tracked calls. */
export interface TrackingSession {
  /** From now on, tracked calls are written to this recording. */
  join(recording: RunningRecording): void;
  /** Writes all the calls that the recording does not have yet. */
  save(recording: RunningRecording): void;
  /** Saves, and writes nothing more to the recording. */
  leave(recording: RunningRecording): void;
}

/** What a recording needs of the code that keeps labels, or spans. */
export interface TagKeeper {
  /** Called when `probes` or `recordings` has changed. */
  refresh(): void;
}

/** The tracking code knows more of its session than this folder does, and names that type as `Session`. */
export interface Running<Session extends TrackingSession = TrackingSession> {
  readonly recordings: Set<RunningRecording>;
  /** The addons that `profiler attach` can start. */
  readonly standingBy: Set<Probe>;
  /** The addons in `standingBy`, and those that are recording. */
  probes: ReadonlySet<Probe>;
  /** Set once labels are used. */
  labels: TagKeeper | undefined;
  /** Set once spans are asked for. */
  spans?: TagKeeper;
  /** Whether spans are followed for the recordings that `profiler attach` starts. */
  tracesInStandby?: boolean;
  /** The folders of every copy's tracking code. */
  readonly ownFolders: Set<string>;
  /** Makes a session. It is set once the tracking code has loaded. */
  openSession: (() => Session) | undefined;
  /** Present only while something is both tracked and sampled. */
  session: Session | undefined;
  /** Keeps the channel alive, as Node holds channels only weakly. */
  readonly meetingPlace: object;
}

/**
 * The state hangs on a diagnostics channel, as Node keeps one channel of each name for a thread. A global would not do
 * under Jest, whose globals are copies. The number is the version of the shape of all the shared state.
 */
const meetingPlace: object & { running?: Running } = channel('profiler:running:1');

export const running: Running = (meetingPlace.running ??= {
  recordings: new Set(),
  standingBy: new Set(),
  probes: new Set(),
  labels: undefined,
  ownFolders: new Set(),
  openSession: undefined,
  session: undefined,
  meetingPlace,
});

export function refreshProbes(): void {
  const recording = [...running.recordings].flatMap(({ stream }) => stream.probe ?? []);
  running.probes = new Set([...running.standingBy, ...recording]);
  running.labels?.refresh();
  running.spans?.refresh();
}

export function joinSession(recording: RunningRecording): void {
  if (running.openSession) (running.session ??= running.openSession()).join(recording);
}

/**
 * Lists a recording in `running` until it stops, so that it gets calls and labels. `stop` may be called more than once.
 */
export function registerRecording(recording: RunningRecording): Recording {
  let chunks: Uint8Array | undefined;
  running.recordings.add(recording);
  refreshProbes();
  joinSession(recording);
  return {
    snapshot() {
      if (chunks) return chunks;
      running.session?.save(recording);
      return recording.stream.snapshot();
    },
    stop() {
      if (running.recordings.delete(recording)) {
        running.session?.leave(recording);
        if (running.recordings.size === 0) running.session = undefined;
        refreshProbes();
      }
      return (chunks ??= recording.stream.stop());
    },
  };
}
