// Why a process gave no profile, or not all of one, and what to do about it.
import { ProfilerError } from '../base/errors';
import { statusOf, wasToldToStandBy } from './processes';

export const HOW_TO_STAND_BY = 'PROFILER_MODE=standby node --require profiler/register app.js';

function otherUserMessage(pid: number): string {
  const user = statusOf(pid)?.user;
  const remedy = user === undefined ? '' : ` Run this as user ${user}, as with \`sudo -u '#${user}'\`.`;
  return `Process ${pid} answers only the user that it runs as.${remedy}`;
}

const MESSAGES = {
  absent: (pid) =>
    `There is no process ${pid}. If that is its id inside a container, run this there; \`pgrep -a node\` lists Node's processes.`,
  unprepared: (pid) =>
    wasToldToStandBy(pid)
      ? `Process ${pid} has PROFILER_MODE set but is not in standby. It must also preload profiler/register, and needs the native engine: its stderr says if that failed. Add --inject to load the engine into it as it runs.`
      : `Process ${pid} is not in standby, nor is any process under it. Add --inject to load the engine into it as it runs, or start it as in \`${HOW_TO_STAND_BY}\`.`,
  user: otherUserMessage,
  stopped: (pid) =>
    `Process ${pid} is stopped, by a signal or a debugger, and cannot answer. \`kill -CONT ${pid}\` resumes it after a signal.`,
  container: (pid) =>
    `Process ${pid} is in another container or namespace. Run this inside it, with the id that it has there, as with \`docker exec\`, \`kubectl exec\` or \`nsenter -t ${pid} -m -n -p\`.`,
  newer: (pid) =>
    `Process ${pid} runs a newer release of profiler, whose protocol this one does not know. Use the command from its own node_modules.`,
  older: (pid) =>
    `Process ${pid} runs an older release of profiler, which cannot sample memory. Restart it with this release, or leave out --memory.`,
  libuv: (pid) =>
    `Node ${process.versions.node} needs the addon to connect to process ${pid}, as its libuv refuses the address, and has none that loads: \`profiler doctor\` says why. Or run this command on a recent Node 22, 24 or 26, which needs none.`,
  busy: (pid) => `Process ${pid} has as many clients as it takes. End another attach or top first.`,
  dropped: (pid) =>
    `Process ${pid} hung up, though it is still running. It does so when this command is suspended for long: try again.`,
  silent: (pid) =>
    `Process ${pid} does not answer. Its container may be paused, or it has run out of descriptors.`,
  off: (pid) => `Process ${pid} is exiting, or has stopped its continuous sampling.`,
  ended: (pid) => `Process ${pid} has ended.`,
  slow: (pid) =>
    `Process ${pid} ended the capture, as it was not read fast enough. A lower --rate, or --no-sources, sends less.`,
  unsampled: (pid) =>
    `Process ${pid} could not start sampling one of its threads, which is left out. It may be short of memory or threads.`,
  garbled: (pid) =>
    `Process ${pid} sent something that is not a profile. Use the command from its own node_modules.`,
} satisfies Record<string, (pid: number) => string>;

export type AttachFailure = keyof typeof MESSAGES;

export function explain(failure: AttachFailure, pid: number): string {
  return MESSAGES[failure](pid);
}

export function cannotAttach(message: string): ProfilerError {
  return new ProfilerError('ERR_PROFILER_ATTACH', message);
}
