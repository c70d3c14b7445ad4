import { isOneShot } from '../labels/async-hooks';
import { type Current, followerOf } from '../labels/follower';
import type { Probe } from '../sampling/engine';
import { running, type TagKeeper } from '../sampling/running';
import { type ActiveSpan, activeSpanOf, nameOf } from './active-span';
import { type Context, type ContextManager, spanIn, whenRegistered } from './opentelemetry';
import { type Scopes, thenCall, withSpan } from './pass-through';
import { watchForRenames } from './renames';
import { SpanWords } from './span-words';
import { wrapMethod } from './wrap-method';

type Active = ActiveSpan | undefined;

/** The types of resource that Node makes for jobs of the thread pool: files, look-ups, zlib and crypto. */
const POOL_REQUEST = /^(?:FSREQ|GET\w+INFOREQ|ZLIB$|(?!HTTP)\w+REQUEST$)/;

/**
 * Keeps OpenTelemetry's active span where the signal handler can read it. Its context manager tells when a span becomes
 * active, and async hooks carry the span from there.
 */
class ThreadSpans implements TagKeeper, Current<Active>, Scopes<Active> {
  value: Active;
  #shownName = '';
  readonly #follower = followerOf<Active>(this, undefined);
  /** One for each addon that is sampling or in standby. */
  #words: SpanWords[] = [];
  /** Words are kept between recordings, since an addon's ids for names stay valid for its whole life. */
  readonly #wordsOfProbe = new Map<Probe, SpanWords>();
  /** What takes our hooks out of OpenTelemetry again. It is empty while none is in place. */
  readonly #undoSteps: (() => void)[] = [];

  enter(context: Context): Active {
    const outer = this.value;
    try {
      const span = spanIn(context);
      if (span !== outer?.span) this.switchTo(span && activeSpanOf(span));
    } catch {
      // It is not a context, or it holds something that is not a span.
      this.leave(undefined);
    }
    return outer;
  }

  leave(outer: Active): void {
    try {
      this.switchTo(outer);
    } catch {
      // The stack is full. The span is set again when the enclosing scope or the callback ends.
    }
  }

  switchTo(next: Active): void {
    if (next === this.value) return;
    this.#hide();
    this.value = next;
    this.#show();
  }

  /** The pool's work carries the span that queued it, even if this thread is never sampled in that span. */
  onResource(type: string): void {
    if (this.value && !isOneShot(type) && POOL_REQUEST.test(type))
      watchForRenames(this.value, this.#shownName);
  }

  refresh(): void {
    try {
      const askers = [...running.recordings].filter(({ traces }) => traces);
      const isWanted = running.tracesInStandby || askers.some(({ stream }) => stream.probe);
      this.#hide();
      this.#words = isWanted ? Array.from(running.probes, (probe) => this.#wordsOf(probe)) : [];
      this.#show();
      if (isWanted === this.#undoSteps.length > 0) return;
      this.#watchManager(isWanted);
      if (!isWanted) this.#follower.turnOff();
    } catch {
      // The stack is full, and samples go without spans.
    }
  }

  #show(): void {
    if (!this.value) return;
    const words = this.#words;
    this.#shownName = nameOf(this.value.span);
    for (let index = 0; index < words.length; index++) words[index].show(this.value.ids, this.#shownName);
  }

  #hide(): void {
    if (!this.value) return;
    const words = this.#words;
    let wasSampled = false;
    for (let index = 0; index < words.length; index++) wasSampled = words[index].hide() || wasSampled;
    if (wasSampled) watchForRenames(this.value, this.#shownName);
  }

  #watchManager(isWanted: boolean): void {
    for (const undo of this.#undoSteps.splice(0)) undo();
    if (isWanted) this.#undoSteps.push(whenRegistered((manager) => this.#hookInto(manager)));
  }

  #hookInto(manager: ContextManager): void {
    const catchUp = () => void this.enter(manager.active());
    const afterAttach = (token: unknown) => {
      catchUp();
      for (const key of ['dispose', Symbol.dispose])
        wrapMethod(token as object, key, (original) => thenCall(original, catchUp));
    };
    // The API unregisters a manager just after it disables it, and the program may then register another.
    const watchAgain = () => queueMicrotask(() => this.#watchManager(this.#words.length > 0));
    this.#undoSteps.push(
      wrapMethod(manager, 'with', (original) => withSpan(original, this)),
      wrapMethod(manager, 'attach', (original) => thenCall(original, afterAttach)),
      wrapMethod(manager, 'disable', (original) => thenCall(original, watchAgain)),
    );
    this.#follower.turnOn();
  }

  #wordsOf(probe: Probe): SpanWords {
    let words = this.#wordsOfProbe.get(probe);
    if (!words) this.#wordsOfProbe.set(probe, (words = new SpanWords(probe)));
    return words;
  }
}

/** From now on, spans are followed whenever a recording asks for them. Every copy of this package shares the work. */
export function followSpans(): void {
  (running.spans ??= new ThreadSpans()).refresh();
}
