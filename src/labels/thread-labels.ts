import { ProfilerError } from '../base/errors';
import { RecordType } from '../profile/records';
import type { EngineRecording, Probe } from '../sampling/engine';
import { type TagKeeper, running } from '../sampling/running';
import { ByteWriter } from '../wire/byte-writer';
import { followerOf } from './follower';
import { LabelTable, NO_LABELS } from './label-table';
import { LabelWord } from './label-word';

const FALLBACK_NOTICE = 'The program set labels, but this engine cannot tell which samples had them.';

/** Labels that were given while nothing sampled. They are read only if a sampler starts before their scope ends. */
interface PendingLabels {
  readonly labels: object;
  readonly outer: Scope;
}

/** The current labels: the number of a set, or labels that have not been read into one yet. */
type Scope = number | PendingLabels;

/** The labels that are current on this thread. Every copy of this package on the thread shares one. */
export class ThreadLabels implements TagKeeper {
  readonly #table = new LabelTable();
  readonly #follower = followerOf(this, NO_LABELS);
  #scope: Scope = NO_LABELS;
  /** One for each addon that is sampling or in standby. */
  #words: LabelWord[] = [];
  /** Words are kept between recordings, since an addon's ids for sets stay valid for its whole life. */
  readonly #wordOfProbe = new Map<Probe, LabelWord>();
  /** Recordings of a fallback engine that do not yet have the notice that they lack labels. */
  #awaitingNotice: EngineRecording[] = [];
  readonly #hasNotice = new WeakSet<EngineRecording>();

  /** Makes `labels` current, and returns what `leave` needs. */
  enter(labels: unknown, fn: unknown): Scope {
    if (typeof labels !== 'object' || labels === null || Array.isArray(labels) || typeof fn !== 'function') {
      throw new ProfilerError(
        'ERR_PROFILER_INVALID_OPTION',
        "withLabels needs an object and a function, as in withLabels({ route: '/cart' }, () => handle(request)).",
      );
    }
    if (this.#awaitingNotice.length > 0) this.#writeFallbackNotices();
    const outer = this.#scope;
    if (this.#words.length === 0) {
      this.#scope = { labels, outer };
    } else {
      this.#follower.turnOn();
      this.switchTo(this.#table.merge(this.value, labels));
    }
    return outer;
  }

  leave(outer: Scope): void {
    try {
      if (this.#words.length === 0) this.#scope = outer;
      else this.switchTo(this.#read(outer));
    } catch {
      // The stack is full. The labels are set again when the enclosing scope or the callback ends.
    }
  }

  /** The number of the current set. */
  get value(): number {
    const scope = this.#scope;
    return typeof scope === 'number' ? scope : this.#read(scope);
  }

  switchTo(set: number): void {
    if (set === this.#scope) return;
    const words = this.#words;
    for (let index = 0; index < words.length; index++) words[index].show(set);
    this.#scope = set;
  }

  /** Call it after a recording has started or stopped, or an addon has entered standby. Never throws. */
  refresh(): void {
    try {
      for (const word of this.#words) word.show(NO_LABELS);
      this.#words = Array.from(running.probes, (probe) => this.#wordOf(probe));
      const streams = Array.from(running.recordings, ({ stream }) => stream);
      this.#awaitingNotice = streams.filter((stream) => !stream.probe && !this.#hasNotice.has(stream));
      const isLabelled = this.#scope !== NO_LABELS;
      if (isLabelled) this.#writeFallbackNotices();
      if (this.#words.length === 0) return this.#follower.turnOff();
      const set = (this.#scope = this.value);
      for (const word of this.#words) word.show(set);
      if (isLabelled) this.#follower.turnOn();
    } catch {
      // The stack is full, and samples go without labels.
    }
  }

  #read(scope: Scope): number {
    return typeof scope === 'number' ? scope : this.#table.merge(this.#read(scope.outer), scope.labels);
  }

  #wordOf(probe: Probe): LabelWord {
    let word = this.#wordOfProbe.get(probe);
    if (!word) this.#wordOfProbe.set(probe, (word = new LabelWord(probe, this.#table)));
    return word;
  }

  #writeFallbackNotices(): void {
    for (const stream of this.#awaitingNotice.splice(0)) {
      this.#hasNotice.add(stream);
      const body = new ByteWriter().uint(Math.round(1000 * stream.elapsedMillis())).text(FALLBACK_NOTICE);
      stream.append(new ByteWriter().record(RecordType.notice, body.take()).take());
    }
  }
}

export function threadLabels(): ThreadLabels {
  if (!running.labels) (running.labels = new ThreadLabels()).refresh();
  // Only this function sets it, in this copy of the package or in another.
  return running.labels as ThreadLabels;
}
