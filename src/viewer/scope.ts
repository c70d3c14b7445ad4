// The samples that the reader has chosen, and what has been worked out about them so far.
import { SiteTable } from '../analysis/shares/call-sites';
import { type SampleChoice, select, type Selection } from '../analysis/shares/selection';
import type { Contents } from '../html/contents';
import { type Opening, type Status, statusOf, type Summary, summaryOf } from '../html/opening';
import type { ProfileData } from '../profile/model';
import { filterKey, type State } from './state';

/** Keeps the last few results. Each can be as large as the profile. */
export class Recent {
  readonly #values = new Map<string, unknown>();

  constructor(private readonly size: number) {}

  get<Value>(key: string, make: () => Value): Value {
    const value = this.#values.has(key) ? (this.#values.get(key) as Value) : make();
    this.#values.delete(key);
    this.#values.set(key, value);
    if (this.#values.size > this.size) this.#values.delete(this.#values.keys().next().value!);
    return value;
  }
}

export function choiceOf({ from, to, pid, thread, clock, kind, label }: State): SampleChoice {
  const listOf = <Item>(item: Item | undefined) => (item === undefined ? undefined : [item]);
  return { from, to, clock, label, pid: listOf(pid), thread: listOf(thread), kind: listOf(kind) };
}

export class Scope {
  readonly results = new Recent(12);
  #selection: Selection | undefined;
  #table: SiteTable | undefined;
  #status: Status | undefined;

  /** `opening` is given if it is about these very samples. */
  constructor(
    readonly data: ProfileData,
    readonly choice: SampleChoice,
    private readonly opening?: Opening,
  ) {}

  get selection(): Selection {
    return (this.#selection ??= select(this.data, this.choice));
  }

  get table(): SiteTable {
    return (this.#table ??= new SiteTable(this.selection));
  }

  get status(): Status {
    return (this.#status ??= this.opening?.status ?? statusOf(this.selection));
  }

  summary(nodeFrames: boolean): Summary {
    if (this.opening && !nodeFrames) return this.opening.summary;
    return this.results.get(`summary ${nodeFrames}`, () => summaryOf(this, this.status.overview, nodeFrames));
  }
}

export class Report {
  readonly #whole: Scope;
  readonly #filtered = new Recent(2);

  constructor(
    readonly contents: Contents,
    opening: Opening,
  ) {
    this.#whole = new Scope(contents.data, {}, opening);
  }

  scope(state: State): Scope {
    const key = filterKey(state);
    return key === ''
      ? this.#whole
      : this.#filtered.get(key, () => new Scope(this.contents.data, choiceOf(state)));
  }
}
