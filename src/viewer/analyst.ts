// The page's end of the line to its worker.
import type { WorkProgress } from '../base/progress';
import type { Opening } from '../html/opening';
import { NO_WORKER, UNREADABLE } from './load';
import type { Situation } from './worker/asking';
import type { AnswerTo, DetailsOf, QuestionName, Reply, Request } from './worker/questions';

/** What came of a question: its answer, or why there is none. */
export type Outcome<Answer> =
  | { readonly answer: Answer; readonly error?: undefined }
  | { readonly answer?: undefined; readonly error: string };

/** What it needs of a Worker. */
export type Line = Pick<Worker, 'postMessage' | 'onmessage' | 'onmessageerror' | 'onerror'>;

interface Job {
  readonly request: Request;
  readonly settle: (outcome: Outcome<unknown>) => void;
}

/** A worker cannot be interrupted, so it gets one question at a time. One that is withdrawn by then is never sent. */
export class Analyst {
  /** Undefined when the worker has finished a job. */
  onProgress?: (progress: WorkProgress | undefined) => void;
  /** No question is answered after this. */
  onFailure?: (message: string, cause: string) => void;
  readonly #waiting = new Set<Job>();
  #running: Job | undefined;
  #isOpen = false;

  constructor(private readonly worker: Line) {
    worker.onmessage = ({ data }: MessageEvent<Reply>) => this.#receive(data);
    worker.onmessageerror = () => this.#receive({ error: 'The browser could not pass the answer on.' });
    worker.onerror = (event) => {
      event.preventDefault();
      this.onFailure?.(NO_WORKER, event.message);
    };
  }

  open(opening: Opening, base64: readonly string[]): void {
    this.#send({
      request: { opening, base64 },
      settle: ({ error }) =>
        error === undefined ? (this.#isOpen = true) : this.onFailure?.(UNREADABLE, error),
    });
  }

  /** Returns a function that withdraws the question. `settle` is not called after that. */
  ask<Name extends QuestionName>(
    name: Name,
    situation: Situation,
    details: DetailsOf<Name>,
    settle: (outcome: Outcome<AnswerTo<Name>>) => void,
  ): () => void {
    let isWanted = true;
    const job: Job = {
      request: { name, situation, details },
      settle: (outcome) => isWanted && settle(outcome as Outcome<AnswerTo<Name>>),
    };
    this.#waiting.add(job);
    this.#sendNext();
    return () => {
      isWanted = false;
      this.#waiting.delete(job);
    };
  }

  #send(job: Job): void {
    this.#waiting.delete(job);
    this.#running = job;
    this.worker.postMessage(job.request);
  }

  #sendNext(): void {
    const [next] = this.#waiting;
    if (this.#isOpen && !this.#running && this.#waiting.size > 0) this.#send(next);
  }

  #receive(reply: Reply): void {
    if ('progress' in reply) return this.onProgress?.(reply.progress);
    const job = this.#running;
    this.#running = undefined;
    this.onProgress?.(undefined);
    job?.settle(reply);
    this.#sendNext();
  }
}
