import { type CallComparison, comparisonFor } from '../analysis/calls/comparison';
import { withCollectionsCharged } from '../analysis/memory/collection-charges';
import { type CollectionSummary, collectionSummaryOf } from '../analysis/memory/collection-summary';
import { type ChosenLives, chosenLives } from '../analysis/memory/memory-account';
import { hasTracked } from '../analysis/select/call-filter';
import { ofThreads } from '../analysis/select/filter';
import { SiteTable } from '../analysis/shares/call-sites';
import { withHelpersHits } from '../analysis/shares/charges';
import type { Selection } from '../analysis/shares/selection';
import { type SampleChoice, select } from '../analysis/shares/selection';
import { type Overview, overviewOf } from '../analysis/views/overview';
import { type StartUp, startUpApart } from '../analysis/views/startup';
import { beginStep } from '../base/progress';
import { Recent } from '../base/recent';
import { memoryMetricOf } from '../profile/memory';
import type { ProfileData, Stream } from '../profile/model';
import { chosenStretch } from '../profile/stretch';
import { filterKeyOf, filtersIn } from './filters';

// A profile, and what has been worked out so far about the samples that were asked for.

/** Runs `find`, which may parse a script. In the profiled process, that must count as the profiler's own time. */
export type TextFinder = (find: () => string | null) => string | null;

/** The samples that some filters choose from a profile. Each part is worked out when it is first needed. */
export class Scope {
  #selection: Selection | undefined;
  #table: SiteTable | undefined;
  #lives: ChosenLives | undefined;
  #charged: Selection | undefined;
  #tablesForFindings: { shown: SiteTable; costs: SiteTable } | undefined;
  #collections: CollectionSummary | null | undefined;
  #overview: Overview | undefined;
  #comparison: CallComparison | null | undefined;
  #apart: { startUp: StartUp | null; serving: Scope } | undefined;

  constructor(
    readonly data: ProfileData,
    readonly filters: SampleChoice,
    readonly findText?: TextFinder,
  ) {}

  get selection(): Selection {
    if (this.#selection) return this.#selection;
    beginStep('counting samples');
    this.#selection = select(this.data, this.filters);
    beginStep('analyzing');
    return this.#selection;
  }

  get table(): SiteTable {
    return (this.#table ??= new SiteTable(this.selection, this.charged));
  }

  get lives(): ChosenLives {
    return (this.#lives ??= chosenLives(this.data, this.filters));
  }

  /** The selection with its samples in collections on the calls that they are owed to. All gains come from it. */
  get charged(): Selection {
    return (this.#charged ??= withCollectionsCharged(this.selection, () => this.lives.recorded));
  }

  /**
   * Findings take their order from `costs`, and their shares from `shown`. Those include the collections that a site's
   * objects caused, where that is known. Otherwise they are the shares of every other view.
   */
  get tablesForFindings(): { shown: SiteTable; costs: SiteTable } {
    if (this.#tablesForFindings) return this.#tablesForFindings;
    const { selection, charged } = this;
    const tableOf = (one: Selection) => (one === selection ? this.table : new SiteTable(one));
    const [described, weighed] = [
      this.collections?.costliest ? charged : selection,
      withHelpersHits(charged),
    ];
    const shown = tableOf(described);
    return (this.#tablesForFindings = { shown, costs: weighed === described ? shown : tableOf(weighed) });
  }

  /** Null for bytes, or if no sample fell in a collection. */
  get collections(): CollectionSummary | null {
    if (this.#collections === undefined)
      this.#collections = collectionSummaryOf(this.selection, this.charged);
    return this.#collections;
  }

  get overview(): Overview {
    return (this.#overview ??= overviewOf(this.selection));
  }

  /** The chosen calls beside the typical ones. Null unless the samples are the time of some tracked calls. */
  get comparison(): CallComparison | null {
    if (memoryMetricOf(this.filters)) return null;
    if (this.#comparison === undefined) this.#comparison = comparisonFor(this.data, this.filters) ?? null;
    return this.#comparison;
  }

  /**
   * A server's start-up, and the scope in which no site has the samples of that. A filter that chooses the time, the
   * code or the calls gets what it asked for, so nothing is then set apart.
   */
  get apart(): { startUp: StartUp | null; serving: Scope } {
    if (this.#apart) return this.#apart;
    const { data, filters, selection } = this;
    const isChosen =
      chosenStretch(data, filters) ?? filters.focus ?? selection.memoryMetric ?? this.comparison;
    const found = isChosen ? null : startUpApart(data, selection);
    if (!found) return (this.#apart = { startUp: null, serving: this });
    const serving = this.within(found.serving);
    // What start-up allocated is not to blame for later collections.
    const allocations = () => chosenLives(data, { ...filters, from: found.startUp.endSeconds }).recorded;
    serving.#charged = withCollectionsCharged(serving.selection, allocations, selection);
    return (this.#apart = { startUp: found.startUp, serving });
  }

  /** The same filters in some of the selection's streams. */
  within(streams: readonly Stream[]): Scope {
    const scope = new Scope(ofThreads(this.data, streams), this.filters, this.findText);
    scope.#selection = this.selection.of(streams);
    // A thread may have no tracked call though others do. That is no error, as it would be for a whole profile.
    if (!hasTracked(scope.data.streams)) scope.#comparison = null;
    return scope;
  }
}

/** A scope can be as large as the profile, and there is no end to filters. */
const FILTERED_SCOPES_TO_KEEP = 2;

export class Reader {
  readonly #whole: Scope;
  readonly #filtered = new Recent(FILTERED_SCOPES_TO_KEEP);

  constructor(
    readonly data: ProfileData,
    private readonly findText?: TextFinder,
  ) {
    this.#whole = new Scope(data, {}, findText);
  }

  /** Options that are no filters are ignored. */
  scope(options: SampleChoice): Scope {
    const key = filterKeyOf(options);
    if (key === '{}') return this.#whole;
    return this.#filtered.get(key, () => new Scope(this.data, filtersIn(options), this.findText));
  }
}
