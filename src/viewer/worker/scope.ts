// The profile in the page, and the answers about the samples that the reader has chosen.
import type { SampleChoice } from '../../analysis/shares/selection';
import { Recent } from '../../base/recent';
import type { Contents } from '../../html/contents';
import { type FindingsScreen, findingsScreenOf, type Opening } from '../../html/opening';
import type { MetricName } from '../../profile/memory';
import { NONE, type ProfileData } from '../../profile/model';
import { hottestOfRows } from '../../query/follow-ups';
import { type AnswerTo, ask, type OptionsOf, type QuestionName, type Status } from '../../query/questions';
import { Reader, type Scope } from '../../query/reader';
import { Names } from '../names';
import { filterKey, type State } from '../state';
import type { Rows } from './rows';

function filtersOf({ metric, from, to, pid, thread, clock, kind, label, trace, span }: State): SampleChoice {
  const listOf = <Item>(item: Item | undefined) => (item === undefined ? undefined : [item]);
  return {
    metric,
    from,
    to,
    clock,
    label,
    pid: listOf(pid),
    thread: listOf(thread),
    kind: listOf(kind),
    trace: listOf(trace),
    span: listOf(span),
  };
}

/** Asks every question under the page's filters, and keeps the last few answers. */
export class PageScope {
  readonly results = new Recent(24);
  readonly samples: Scope;
  readonly #hottest = new Map<Rows, Int32Array>();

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

  /** The frame by which links name a row: one on its hottest line, if any sample tells a line. */
  frameOf(rows: Rows, key: number): number {
    if (rows.by === 'site') return rows.frameOfKey[key];
    if (!this.#hottest.has(rows)) this.#hottest.set(rows, hottestOfRows(this.samples, rows));
    const hottest = this.#hottest.get(rows)![key];
    return hottest === NONE ? rows.frameOfKey[key] : hottest;
  }

  /** A link to the table in which a site or a function has its row, with the row open. */
  linkToRow(rows: Rows, key: number): State {
    return {
      view: rows.by === 'site' ? 'sites' : 'functions',
      by: undefined,
      search: undefined,
      at: this.frameOf(rows, key),
      ...(rows.categoryOf(key) === 'node' && { nodeFrames: true }),
    };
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
  readonly names: Names;
  /** Results that no filter changes. */
  readonly results = new Recent(8);
  readonly #reader: Reader;
  /** With no filter, by metric. */
  readonly #whole = new Map<MetricName, PageScope>();
  readonly #ownMetric: MetricName;
  readonly #filtered = new Recent(2);

  constructor(
    readonly contents: Contents,
    readonly opening: Opening,
  ) {
    this.names = new Names(opening.cwd);
    this.#reader = new Reader(contents.data);
    this.#ownMetric = opening.status.overview.metric ?? 'time';
    this.#whole.set(this.#ownMetric, new PageScope(this.#reader, {}, opening));
  }

  scope(state: State): PageScope {
    const key = filterKey(state);
    const metric = this.opening.metrics?.find((one) => one === state.metric) ?? this.#ownMetric;
    const create = () =>
      new PageScope(
        this.#reader,
        filtersOf({ ...state, metric: metric === this.#ownMetric ? undefined : metric }),
      );
    if (key !== '') return this.#filtered.get(`${metric} ${key}`, create);
    return this.#whole.get(metric) ?? this.#whole.set(metric, create()).get(metric)!;
  }
}
