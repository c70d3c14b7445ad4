// Starts the user's command once, as part of a run, and waits for it to end.
import type { ChildProcess, StdioOptions } from 'node:child_process';
import spawn from 'cross-spawn';
import { codeOf, say } from '../base/messages';
import { followedVariables } from '../modes/whole-run/children';
import { addRun } from '../modes/whole-run/handover';
import type { Run } from '../modes/whole-run/run';
import { atDeadline, deadlineOf, timeIsUp } from '../sampling/time-limit';
import { relaySignals } from './signal-relay';

export interface SpawnOverrides {
  readonly env?: NodeJS.ProcessEnv;
  readonly stdio?: StdioOptions;
}

export type Ending = { code: number | null; signal: NodeJS.Signals | null } | { error: Error };

export async function runToEnd(
  [command, ...args]: readonly string[],
  run: Run,
  overrides: SpawnOverrides = {},
): Promise<Ending> {
  const { recording } = run;
  const deadline = deadlineOf(recording?.for);
  const cancelLimit = atDeadline(
    deadline,
    () => recording && say(timeIsUp(recording.for, recording.output.path)),
  );
  const handed = { ...run, recording: recording && { ...recording, deadline } };
  const given = { ...process.env, ...overrides.env };
  const env = followedVariables({ file: command, args, env: given }, handed);
  // Even a run that samples nothing is handed on, so that a `register` which the command loads itself stays off too.
  if (!run.recording && !run.continuous) addRun(env, handed);
  let child: ChildProcess | undefined;
  const endRelay = relaySignals(() => child);
  try {
    return await new Promise<Ending>((end) => {
      child = spawn(command, args, { env, stdio: overrides.stdio ?? 'inherit' });
      // On Windows a missing command does start, as cmd.exe. cross-spawn then emits ENOENT in place of its exit.
      child.on(
        'error',
        (error) => (child?.pid === undefined || codeOf(error) === 'ENOENT') && end({ error }),
      );
      child.on('exit', (code, signal) => end({ code, signal }));
    });
  } finally {
    cancelLimit();
    endRelay();
  }
}
