// What `register` does on each thread: begin a run or join one, follow children and workers, and report at the end.
import { closeSync } from 'node:fs';
import {
  getEnvironmentData,
  isMainThread,
  parentPort,
  setEnvironmentData,
  threadId,
} from 'node:worker_threads';
import { causeOf, say, shareFirstStderr } from '../../base/messages';
import { timeTests } from '../../runners/detect';
import type { Recording } from '../../sampling/engine';
import { homeFolder, isBundled } from '../../base/location';
import { settingsFromVariables, wantsAppend } from '../../sampling/options';
import { openOutput, type OutputFile } from '../../sampling/output/output-file';
import { describeStream, startRecording } from '../../sampling/recorder';
import { running } from '../../sampling/running';
import { atDeadline, deadlineOf, timeIsUp } from '../../sampling/time-limit';
import { followSpansIfAsked } from '../follow-spans';
import { loadContinuous } from '../load-continuous';
import { trackTargets } from '../track-targets';
import { withCounts } from '../with-counts';
import { claimOutput, joinOutput, releaseOutput } from './claim-output';
import { followDescendants } from './descendants';
import { addRun, type ThreadRun, THREAD_RUN_KEY, takeRun } from './handover';
import { isPackageManager } from './package-managers';
import type { RecordingPlan, Run } from './run';
import { atThreadEnd } from './thread-end';
import { noteUnsampled } from './unsampled';

function warnUnsampled(error: unknown): void {
  say(`${causeOf(error)}. ${isMainThread ? `Process ${process.pid}` : `Worker ${threadId}`} runs unsampled.`);
}

function beginRun(): Run {
  const { env } = process;
  const askedOutput = env.PROFILER_OUTPUT || undefined;
  try {
    const hasMode =
      env.PROFILER_MODE || env.PROFILER_ROTATE || env.PROFILER_MAX_DISK || env.PROFILER_PUSH_URL;
    const inMode = hasMode && loadContinuous().beginContinuous(env);
    if (inMode) return { askedOutput, ...inMode };
    const settings = settingsFromVariables(env);
    // Workers of an unsampled thread each begin a run, and must not replace each other's files.
    const suffix = isMainThread ? '' : `-thread${threadId}`;
    const output = claimOutput(askedOutput, { appends: wantsAppend(env), suffix });
    const capture = { run: `${Date.now()}-${process.pid}-${threadId}`, deadline: deadlineOf(settings.for) };
    return { askedOutput, recording: { ...settings, ...capture, output, engine: env.PROFILER_ENGINE } };
  } catch (error) {
    warnUnsampled(error);
    return { askedOutput };
  }
}

function recordThread({ output, ...request }: RecordingPlan, isRoot: boolean): Recording | undefined {
  let fd: number | undefined;
  try {
    const start = () => {
      fd = openOutput(output);
      const onCapture = (name: string, millis: number, isLast: boolean) => {
        if (isLast) recording.stop();
        const next = isLast ? 'Sampling of that thread has stopped, and the program runs on.' : '';
        say(
          `Captured a call of ${JSON.stringify(name)} that took ${Number(millis.toPrecision(3))} ms, in ${output.path}. ${next}`,
        );
      };
      const recording: Recording = startRecording({
        ...request,
        onCapture,
        output: { ...output, fd },
        quiet: !isRoot,
      });
      return recording;
    };
    if (!request.counts) return start();
    const description = describeStream(request, 'inspector');
    return withCounts({ ...request, description, output }, request.countsFor ? undefined : start);
  } catch (error) {
    if (fd !== undefined) closeSync(fd);
    // The parent may be parsing a child's stderr, so the warning goes into the profile if it can.
    const notice = `${isMainThread ? 'A child process' : 'A worker'} was not sampled. ${causeOf(error)}.`;
    if (isRoot || !noteUnsampled({ recording: { ...request, output } }, notice)) warnUnsampled(error);
    return undefined;
  }
}

/** Samples this thread until it ends, as the root of a new run or as part of the one that started it. */
export function sampleThread(printSummary: (output: OutputFile, sources: boolean) => void): void {
  // Node's own thread for loader hooks is not sampled. The thread that waits for it is already charged with that time.
  if (!isMainThread && !parentPort) return;
  const threadRun = getEnvironmentData(THREAD_RUN_KEY) as ThreadRun | undefined;
  if (threadRun?.threadId === threadId) return;

  shareFirstStderr();
  const inherited = takeRun(process.env) ?? threadRun?.run;
  const isRoot = !inherited;
  const run = inherited ?? beginRun();
  const inPackageManager = threadRun?.inPackageManager ?? isPackageManager(process.argv[1]);
  if (threadRun?.arrivals) Atomics.add(threadRun.arrivals, 0, 1);
  const ownThreadRun: ThreadRun = { threadId, run, inPackageManager, home: homeFolder() };
  setEnvironmentData(THREAD_RUN_KEY, ownThreadRun);
  // A bundle has no file of ours that a child could preload. A child that runs the same bundle finds the variable.
  if (isBundled) addRun(process.env, run);
  else followDescendants(ownThreadRun);
  try {
    if (run.continuous && !inPackageManager) loadContinuous().joinContinuous(run.continuous, isRoot);
  } catch (error) {
    warnUnsampled(error);
  }
  if (!run.recording) return;

  const { output, sources, deadline, for: limit } = run.recording;
  if (!isRoot && Date.now() >= (deadline ?? Infinity)) return;
  const recording = inPackageManager ? undefined : recordThread(run.recording, isRoot);
  if (!recording && !inPackageManager) return releaseOutput(output, true);
  if (!isRoot && isMainThread) joinOutput(output);
  if (recording) {
    trackTargets(run.recording);
    followSpansIfAsked(run.recording);
  }
  // A conditional capture has too few of the samples to tell how busy a test was.
  const sampling = recording && [...running.recordings].at(-1);
  if (sampling && !sampling.until) timeTests(sampling);
  let isStopped = false;
  const finish = (report: () => void) => {
    try {
      if (!isStopped) {
        isStopped = true;
        recording?.stop();
      }
      if (isRoot) report();
    } catch (error) {
      say(`${causeOf(error)}. The samples are in ${output.path}, which \`profiler report\` reads.`);
    }
  };
  atDeadline(deadline, () => finish(() => say(timeIsUp(limit, output.path))));
  atThreadEnd(() => {
    finish(() => printSummary(output, sources));
    releaseOutput(output, Number(process.exitCode ?? 0) === 0);
  });
}
