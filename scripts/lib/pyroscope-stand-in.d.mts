import type { IncomingHttpHeaders, OutgoingHttpHeaders, ServerResponse } from 'node:http';

export interface StoredSample {
  /** Function names, outermost first. */
  readonly stack: string[];
  readonly labels: Record<string, string>;
  /** Samples of time, or objects. */
  readonly count: number;
  readonly nanos?: number;
  readonly bytes?: number;
}

export interface StoredProfile {
  /** As in a query, such as `wall:wall:nanoseconds:wall:nanoseconds`. */
  readonly type: string;
  readonly millis: number;
  /** Unpacked. */
  readonly size: number;
  readonly samples: StoredSample[];
}

export interface SeenRequest {
  readonly index: number;
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export interface Fault {
  readonly isStored?: boolean;
  /** Without it, the request is never answered. */
  readonly answer?: (response: ServerResponse) => void;
}

export interface StandInOptions {
  readonly onProfile: (profile: StoredProfile) => void;
  readonly onRequest?: (request: SeenRequest) => Fault | undefined;
  readonly tls?: { readonly key: Buffer; readonly cert: Buffer };
  /** The release of Pyroscope whose statuses and wording it uses, such as `'1.14'`. */
  readonly version?: string;
  /** Pyroscope's `reject_older_than`. */
  readonly pastMillis?: number;
}

export class StandIn {
  constructor(options: StandInOptions);
  readonly url: string;
  readonly violations: string[];
  readonly requests: number;
  readonly repeats: number;
  start(): Promise<this>;
  stop(): Promise<void>;
}

export const faults: {
  status(status: number, headers?: OutgoingHttpHeaders, body?: string): Fault;
  pyroscope(code: string, reason: string, version?: string): Fault;
} & Record<'hang' | 'reset' | 'storeAndHang' | 'storeAndReset', Fault>;
