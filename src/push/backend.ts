// What pushing needs to know about a kind of server. The queue, the ledger and the retries are the same for every
// kind. pyroscope/ is the only backend so far.
import type { Destination } from '../modes/pushing/settings';
import type { ProfileData } from '../profile/model';

export interface Backend {
  /** The age at which the server, with its default settings, refuses a profile. */
  readonly oldestMillis: number;
  /** Cuts what has not been sent of a part into requests. `data` holds that one stream. */
  cut(data: ProfileData, sender: Sender, sent: SentRows): Pieces;
  /** The headers that describe the body and name the account. */
  headers(destination: Destination): Readonly<Record<string, string>>;
  /** What an answer means. Its `cause` is shown to the user, so it must repeat no secret of `destination`. */
  judge(status: number, body: string, destination: Destination): Judgement;
}

/** How many of a part's samples and allocations were sent before it grew. */
export interface SentRows {
  readonly rows: number;
  readonly allocations: number;
}

/** The service that the profiles belong to, and the labels that all of them get. */
export interface Sender {
  readonly service: string;
  readonly labels: Readonly<Record<string, string>>;
}

/**
 * A part's samples, in pieces that are each small enough to send. The same input must always give the same pieces,
 * because the ledger only counts how many requests have been answered.
 */
export interface Pieces {
  readonly count: number;
  /** A piece counts as sent once the server has accepted all of its requests. */
  readonly requestsPerPiece: number;
  samplesIn(piece: number): number;
  /** Undefined if this request would be empty. `unixMillis` is a start time that no other piece of the thread has. */
  request(piece: number, index: number, unixMillis: number): PushRequest | undefined;
}

export interface PushRequest {
  /** Added to the destination's URL. */
  readonly query: Readonly<Record<string, string>>;
  readonly body: Uint8Array;
}

export type Judgement = { readonly outcome: 'accepted' } | Refusal | Failure;

/** The server itself has called the request invalid, so it is never sent again. */
export interface Refusal {
  readonly outcome: 'refused';
  readonly cause: string;
  /** The profile is older than the server allows. */
  readonly isTooOld: boolean;
}

/** The request is tried again. If it is `misdirected`, someone must first correct the address, server or account. */
export interface Failure {
  readonly outcome: 'failed' | 'misdirected';
  readonly cause: string;
  readonly retryAfterMillis?: number;
}
