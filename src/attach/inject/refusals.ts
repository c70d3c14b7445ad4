// Why the engine was not loaded into a process, and what to do about it.
import { explain, HOW_TO_STAND_BY } from '../failures';

const RESTART = `Start it in standby instead, as in \`${HOW_TO_STAND_BY}\`.`;
const NOT_SENT = 'It was sent no signal.';

const MESSAGES = {
  ended: (pid) => explain('ended', pid),
  stopped: (pid) => explain('stopped', pid),
  container: (pid) => explain('container', pid),
  sandbox: (pid) =>
    `Process ${pid} is in a sandbox such as gVisor, whose /proc does not tell whether it is safe to signal. ${NOT_SENT} ${RESTART}`,
  user: (pid) => explain('user', pid),
  hidden: (pid) =>
    `Process ${pid} may not be examined, as it is another user's, or has changed its user or has capabilities. ${NOT_SENT} Run this as root with CAP_SYS_PTRACE.`,
  notNode: (pid) =>
    `Process ${pid} is not Node, or is a Node without a debugger, and no process under it is. ${NOT_SENT}`,
  noEngine: (pid, why) => `Process ${pid} cannot take the engine: ${why}. ${NOT_SENT}`,
  files: (pid, path) =>
    `Process ${pid} cannot see ${path}, as it has other mounts or another root. Install this package where it can see it, and use that command.`,
  uncaught: (pid) =>
    `Process ${pid} does not open its debugger on SIGUSR1, as under --disable-sigusr1 or the permission model. ${NOT_SENT} ${RESTART}`,
  listener: (pid) =>
    `Process ${pid} listens for SIGUSR1 itself, so the signal would run its listener and open no debugger. ${NOT_SENT} ${RESTART}`,
  unreadable: (pid, why) =>
    `Process ${pid} cannot be checked for a SIGUSR1 listener of its own, as ${why}. ${NOT_SENT} Run this as root with CAP_SYS_PTRACE. Or add --unchecked, if you know that the program has no such listener and is not blocked in a read.`,
  blocked: (pid) =>
    `Process ${pid} stays blocked in a synchronous call, such as execSync or a read of a pipe, and can load nothing until that returns. ${NOT_SENT}`,
  short: (pid, what) =>
    `Process ${pid} is nearly out of ${what}, and Node would abort as it opened its debugger. ${NOT_SENT} Raise the limit, and try again.`,
  exposed: (pid, host) =>
    `Process ${pid} would open its debugger on ${host}, where other machines could run code in it. ${NOT_SENT} ${RESTART}`,
  secret: (pid) =>
    `Process ${pid} hides its debugger's URL by --inspect-publish-uid, so we could neither use it nor close it. ${NOT_SENT} ${RESTART}`,
  portTaken: (pid, port) =>
    `Process ${pid} could not open its debugger, as something else listens on port ${port}. ${NOT_SENT} Free that port, and try again.`,
  taken: (pid) =>
    `Process ${pid} is being injected by another command, which is still waiting for it. ${NOT_SENT}`,
  cluster: (pid, workers) =>
    `Process ${pid} is left out. It is a cluster's primary, and would pass the signal on to workers that did not take the engine: ${workers}.`,
  late: (pid, guard) =>
    `Process ${pid} has not answered. It may be inside a long native call. Our process ${guard} stays behind to close its debugger as soon as it answers, so do not kill that.`,
  noDebugger: (pid) =>
    `Process ${pid} took the signal and opened no debugger. It may have one open already, on a port that its flags do not name. Its stderr may say more.`,
  failed: (pid, why) => `Process ${pid} could not load the engine (${why}).`,
  workers: (pid, why) => `Process ${pid} has a worker thread that is left out, as ${why}.`,
  leftOpen: (pid, address) =>
    `Process ${pid} opened its debugger at ${address}, and it could not be closed. Restart the process if others can reach that address.`,
} satisfies Record<string, (pid: number, detail: string) => string>;

export type Refusal = keyof typeof MESSAGES;

export function explainRefusal(refusal: Refusal, pid: number, detail = ''): string {
  return MESSAGES[refusal](pid, detail);
}
