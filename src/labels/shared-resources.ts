// Types of async resources, as Node's hooks name them.

/** These serve many users over time, so their callbacks do not belong to the code that happened to make them. */
export const SHARED_RESOURCES: ReadonlySet<string> = new Set([
  ...['TCPSERVERWRAP', 'PIPESERVERWRAP', 'UDPWRAP', 'HTTP2SESSION', 'DNSCHANNEL', 'TTYWRAP'],
  ...['MESSAGEPORT', 'WORKER', 'SIGNALWRAP', 'FSEVENTWRAP', 'STATWATCHER'],
]);

/** Connections, which a pool may hand from one user to the next. */
export const SOCKETS: ReadonlySet<string> = new Set(['TCPWRAP', 'PIPEWRAP', 'TLSWRAP']);
