// Answers come from a thread that can be ended. So a call can be cancelled, a profile that is too large fails only its
// own call, and an idle server holds no profile.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { ProfilerError } from '../base/errors';
import { codeOf } from '../base/messages';
import { READ_LESS } from '../formats/refusals';
import { failure, type Reply, type ToolCall } from './call';

const IDLE_MILLIS = 5 * 60_000;

function explained(error: unknown): unknown {
  if (codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') return error;
  return new ProfilerError('ERR_PROFILER_TOO_LARGE', `Answering this ran out of memory. ${READ_LESS}`);
}

export class AnswerThread {
  #worker: Worker | undefined;
  #lastReply: Promise<unknown> = Promise.resolve();
  #idleTimer: NodeJS.Timeout | undefined;

  /** Calls are answered one at a time, in order. Never rejects. */
  answer(call: ToolCall, signal: AbortSignal): Promise<Reply> {
    const reply = this.#lastReply
      .then(() => this.#ask(call, signal))
      .catch((error: unknown) => failure(explained(error)));
    this.#lastReply = reply;
    return reply;
  }

  async #ask(call: ToolCall, signal: AbortSignal): Promise<Reply> {
    signal.throwIfAborted();
    clearTimeout(this.#idleTimer);
    const worker = (this.#worker ??= this.#start());
    try {
      worker.postMessage(call);
      const [reply] = (await once(worker, 'message', { signal })) as [Reply];
      this.#idleTimer = setTimeout(() => this.#end(worker), IDLE_MILLIS).unref();
      return reply;
    } catch (error) {
      this.#end(worker);
      throw error;
    }
  }

  #start(): Worker {
    // With a stdout of its own, nothing that the thread prints can get into the protocol.
    const worker = new Worker(require.resolve('./worker'), { stdout: true });
    worker.on('error', () => this.#end(worker)).unref();
    return worker;
  }

  #end(worker: Worker): void {
    if (this.#worker === worker) this.#worker = undefined;
    void worker.terminate();
  }
}
