// The private fields that tracking adds to the program's promises and async resources.
import { Stamp } from '../labels/stamp';
import type { Turn } from './thread';
import type { WaitingCalls } from './waiting-calls';

/** The turn in which a timer, a request or a handle was made. */
export class ResourceTurn extends Stamp {
  #turn: Turn | undefined;

  static set(resource: object, turn: Turn | undefined): void {
    if (#turn in resource) resource.#turn = turn;
    else if (turn !== undefined) new ResourceTurn(resource).#turn = turn;
  }

  /** For a resource that has just been made. Asking for a field that an object lacks is slow. */
  static setNew(resource: object, turn: Turn): void {
    new ResourceTurn(resource).#turn = turn;
  }

  static get(resource: object): Turn | undefined {
    return #turn in resource ? resource.#turn : undefined;
  }
}

/**
 * The turn in which a promise was made. It is a separate class, as V8 is much faster at code that meets only one shape
 * of object.
 */
export class PromiseTurn extends Stamp {
  #turn: Turn | undefined;

  /** Only for a promise that has just been made. */
  static set(promise: object, turn: Turn): void {
    new PromiseTurn(promise).#turn = turn;
  }

  static get(promise: object): Turn | undefined {
    return #turn in promise ? promise.#turn : undefined;
  }
}

/** The calls that end when a promise settles. */
export class PromiseWaitingCalls extends Stamp {
  #waiters: WaitingCalls | undefined;

  static set(promise: object, waiters: WaitingCalls | undefined): void {
    (#waiters in promise ? promise : new PromiseWaitingCalls(promise)).#waiters = waiters;
  }

  static get(promise: object): WaitingCalls | undefined {
    return #waiters in promise ? promise.#waiters : undefined;
  }
}
