// A session with a Node's debugger, over the DevTools protocol.
import { EventEmitter, once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
// Node's own client loads on first use, which would be while the target's port is open.
import WebSocket from 'ws';
import type { ListeningSocket } from './ports';

export interface AttachedWorker {
  readonly sessionId: string;
  readonly workerInfo: { readonly title: string; readonly url: string };
}

interface Message {
  readonly id?: number;
  readonly method?: string;
  readonly params?: AttachedWorker & { readonly message: string };
  readonly error?: { readonly message: string };
  readonly result?: {
    readonly result?: { readonly value?: unknown };
    readonly exceptionDetails?: {
      readonly text: string;
      readonly exception?: { readonly description?: string };
    };
  };
}

/** A debugger's own thread answers, even while the program is stuck. Something else may never answer. */
const LONGEST_GREETING_MS = 10_000;

/** The URL of the debugger at this socket. Undefined if there is none, or it does not tell. */
export async function debuggerUrlAt({ host, port }: ListeningSocket): Promise<string | undefined> {
  try {
    const signal = AbortSignal.timeout(LONGEST_GREETING_MS);
    const request = get(`http://${host}:${port}/json/list`, { signal, agent: false }).on(
      'error',
      () => undefined,
    );
    const [answer] = (await once(request, 'response')) as IncomingMessage[];
    const [{ id, type }] = (await json(answer)) as { id: string; type: string }[];
    // Only the id is taken from the answer, so that nothing can send us to another address.
    return type === 'node' ? `ws://${host}:${port}/${encodeURIComponent(id)}` : undefined;
  } catch {
    return undefined;
  }
}

function valueIn({ error, result }: Message): unknown {
  const thrown = result?.exceptionDetails;
  if (error ?? thrown) throw new Error(error?.message ?? thrown?.exception?.description ?? thrown?.text);
  return result?.result?.value;
}

const hungUp = () => new Error('its debugger hung up');

export class DebuggerClient {
  /** Emits each answer under its request's id, `gone ID` when a worker ends, and `error` once the connection is over. */
  readonly #answers = new EventEmitter().setMaxListeners(0).on('error', () => undefined);
  readonly #workers = new Map<string, AttachedWorker>();
  #lastId = 0;

  private constructor(private readonly socket: WebSocket) {
    socket.on('message', (bytes: Buffer) => this.#receive(JSON.parse(bytes.toString()) as Message));
    socket.on('error', () => undefined).on('close', () => this.#answers.emit('error', hungUp()));
  }

  static async connect(url: string): Promise<DebuggerClient> {
    const client = new DebuggerClient(new WebSocket(url, { perMessageDeflate: false }));
    await once(client.socket, 'open');
    return client;
  }

  /** Resolves with the expression's value, however long the thread takes. Rejects with what it throws. */
  evaluate(request: object): Promise<unknown> {
    return this.#ask('Runtime.evaluate', request);
  }

  /** Begins a session with each worker, nested ones too. It outlasts our own, unless `leaveWorkers` ends it. */
  async meetWorkers(): Promise<AttachedWorker[]> {
    await Promise.all([
      this.#ask('NodeWorker.enable', { waitForDebuggerOnStart: false }),
      this.#ask('NodeWorker.disable', {}),
    ]);
    return [...this.#workers.values()];
  }

  /** Resolves with the value of the worker's answer, or with undefined if the worker ends first. */
  async askWorker({ sessionId }: AttachedWorker, method: string, params: object): Promise<unknown> {
    const id = ++this.#lastId;
    const message = JSON.stringify({ id, method, params });
    const gone = once(this.#answers, `gone ${sessionId}`).then(() => undefined);
    const [value] = await Promise.all([
      Promise.race([this.#answerTo(id), gone]),
      this.#ask('NodeWorker.sendMessageToWorker', { sessionId, message }),
    ]);
    return value;
  }

  /** A worker still serves what it has been sent. */
  async leaveWorkers(): Promise<void> {
    await Promise.all(
      [...this.#workers.keys()].map((sessionId) => this.#ask('NodeWorker.detach', { sessionId })),
    );
  }

  disconnect(): void {
    this.socket.terminate();
  }

  #ask(method: string, params: object): Promise<unknown> {
    if (this.socket.readyState !== WebSocket.OPEN) return Promise.reject(hungUp());
    const id = ++this.#lastId;
    this.socket.send(JSON.stringify({ id, method, params }));
    return this.#answerTo(id);
  }

  async #answerTo(id: number): Promise<unknown> {
    const [answer] = (await once(this.#answers, String(id))) as Message[];
    return valueIn(answer);
  }

  #receive(message: Message): void {
    const { id, method, params } = message;
    if (id !== undefined) this.#answers.emit(String(id), message);
    if (!params) return;
    if (method === 'NodeWorker.attachedToWorker') this.#workers.set(params.sessionId, params);
    if (method === 'NodeWorker.receivedMessageFromWorker')
      this.#receive(JSON.parse(params.message) as Message);
    if (method === 'NodeWorker.detachedFromWorker') {
      this.#workers.delete(params.sessionId);
      this.#answers.emit(`gone ${params.sessionId}`);
    }
  }
}
