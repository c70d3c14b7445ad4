// A session with a Node's debugger, over the DevTools protocol.
import { EventEmitter, once } from 'node:events';
import type { ListeningSocket } from './ports';

interface Message {
  readonly id?: number;
  readonly method?: string;
  readonly params?: { readonly sessionId: string; readonly message: string };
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
    const answer = await fetch(`http://${host}:${port}/json/list`, { signal, redirect: 'error' });
    const [{ id, type }] = (await answer.json()) as { id: string; type: string }[];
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

export class DebuggerClient {
  /** Emits each answer under its request's id, and `error` once the connection is over. */
  readonly #answers = new EventEmitter().setMaxListeners(0).on('error', () => undefined);
  readonly #workers: string[] = [];
  #lastId = 0;

  private constructor(private readonly socket: WebSocket) {
    socket.addEventListener('message', ({ data }) => this.#receive(JSON.parse(data as string) as Message));
    socket.addEventListener('close', () => this.#answers.emit('error', new Error('its debugger hung up')));
  }

  static connect(url: string): Promise<DebuggerClient> {
    const socket = new WebSocket(url);
    return new Promise((resolve, reject) => {
      socket.addEventListener('open', () => resolve(new DebuggerClient(socket)));
      socket.addEventListener('error', () => reject(new Error('its debugger refused the connection')));
    });
  }

  /** Resolves with the expression's value, however long the thread takes. Rejects with what it throws. */
  evaluate(request: object): Promise<unknown> {
    return this.#ask('Runtime.evaluate', request);
  }

  /** Sends the request to every worker, nested ones too, and gives the answer of each. */
  async evaluateInWorkers(request: object): Promise<Promise<unknown>[]> {
    await this.#ask('NodeWorker.enable', { waitForDebuggerOnStart: false });
    return this.#workers.map((sessionId) => this.#askWorker(sessionId, request));
  }

  disconnect(): void {
    this.socket.close();
  }

  async #askWorker(sessionId: string, params: object): Promise<unknown> {
    const id = ++this.#lastId;
    const message = JSON.stringify({ id, method: 'Runtime.evaluate', params });
    const answer = this.#answerTo(id);
    const [value] = await Promise.all([
      answer,
      this.#ask('NodeWorker.sendMessageToWorker', { sessionId, message }),
    ]);
    return value;
  }

  #ask(method: string, params: object): Promise<unknown> {
    if (this.socket.readyState !== WebSocket.OPEN) return Promise.reject(new Error('its debugger hung up'));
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
    else if (params && method === 'NodeWorker.attachedToWorker') this.#workers.push(params.sessionId);
    else if (params && method === 'NodeWorker.receivedMessageFromWorker')
      this.#receive(JSON.parse(params.message) as Message);
  }
}
