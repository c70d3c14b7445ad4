// The profile in the page, and the answers about the samples that the reader has chosen.
import type { SampleChoice } from '../analysis/shares/selection';
import { Recent } from '../base/recent';
import type { Contents } from '../html/contents';
import { type FindingsScreen, findingsScreenOf, type Opening } from '../html/opening';
import type { ProfileData } from '../profile/model';
import { type AnswerTo, ask, type OptionsOf, type QuestionName, type Status } from '../query/questions';
import { Reader, type Scope } from '../query/reader';
import { filterKey, type State } from './state';

function filtersOf({ from, to, pid, thread, clock, kind, label }: State): SampleChoice {
  const listOf = <Item>(item: Item | undefined) => (item === undefined ? undefined : [item]);
  return { from, to, clock, label, pid: listOf(pid), thread: listOf(thread), kind: listOf(kind) };
}

/** Asks every question under the page's filters, and keeps the last few answers. */
export class PageScope {
  readonly results = new Recent(12);
  readonly samples: Scope;

  /** `opening` is given if it is about these very samples. */
  constructor(
    private readonly reader: Reader,
    filters: SampleChoice,
    private readonly opening?: Opening,
  ) {
    this.samples = reader.scope(filters);
  }

  get data(): ProfileData {
    return this.reader.data;
  }

  get status(): Status {
    return this.opening?.status ?? this.ask('status', {});
  }

  ask<Name extends QuestionName>(name: Name, options: OptionsOf<Name>): AnswerTo<Name> {
    return this.results.get(`${name} ${JSON.stringify(options)}`, () =>
      ask(this.reader, name, { ...this.samples.filters, ...options }),
    );
  }

  /** The page's samples under some more filters. */
  narrowed(filters: SampleChoice): Scope {
    return this.reader.scope({ ...this.samples.filters, ...filters });
  }

  findingsScreen(nodeFrames: boolean): FindingsScreen {
    if (this.opening && !nodeFrames) return this.opening;
    return this.results.get(`findings screen ${nodeFrames}`, () =>
      findingsScreenOf(this.reader, { ...this.samples.filters, nodeFrames }),
    );
  }
}

export class LoadedProfile {
  readonly #reader: Reader;
  readonly #whole: PageScope;
  readonly #filtered = new Recent(2);

  constructor(
    readonly contents: Contents,
    opening: Opening,
  ) {
    this.#reader = new Reader(contents.data);
    this.#whole = new PageScope(this.#reader, {}, opening);
  }

  scope(state: State): PageScope {
    const key = filterKey(state);
    return key === ''
      ? this.#whole
      : this.#filtered.get(key, () => new PageScope(this.#reader, filtersOf(state)));
  }
}
