// Types of async resources, as Node's hooks name them.

/** These serve whoever comes later, so the code that happened to make one does not own its callbacks. */
export const SHARED_RESOURCES: ReadonlySet<string> = new Set([
  ...['TCPSERVERWRAP', 'PIPESERVERWRAP', 'UDPWRAP', 'HTTP2SESSION', 'DNSCHANNEL', 'TTYWRAP'],
  ...['MESSAGEPORT', 'WORKER', 'SIGNALWRAP', 'FSEVENTWRAP', 'STATWATCHER'],
]);

/** A pool may hand one of these on. */
export const SOCKETS: ReadonlySet<string> = new Set(['TCPWRAP', 'PIPEWRAP', 'TLSWRAP']);
