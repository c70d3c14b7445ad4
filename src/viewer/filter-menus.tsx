// The controls that choose which samples every view is about.
import { FILTER_KINDS, type FilterKind } from '../analysis/select/filter';
import type { ThreadSummary } from '../analysis/views/overview';
import { duration } from '../base/numbers';
import type { Range } from '../html/activity';
import { KIND_LABELS, STATE_LABELS } from '../phrases/kinds';
import type { MetricName } from '../profile/memory';
import { KINDS_OF_BYTES } from '../query/filters';
import { forBytes, memoryMetricIn, withoutUnapplied } from './applied-filters';
import { usePage } from './context';
import { processName, shown, threadName } from './names';
import { Choice } from './parts/controls';
import { RangeFields } from './parts/range-fields';
import { filterKey, NO_FILTER, type State } from './state';

const KINDS: Record<string, string | undefined> = {
  javascript: 'JavaScript',
  ...KIND_LABELS,
  ...STATE_LABELS,
};

const METRIC_NAMES: Record<MetricName, string> = {
  time: 'Time',
  allocated: 'Bytes allocated',
  retained: 'Bytes retained',
};

type ThreadChoice = Pick<State, 'pid' | 'thread'> & { readonly name: string };

function threadChoices(threads: readonly ThreadSummary[], withPid: boolean): ThreadChoice[] {
  if (!withPid) {
    const distinct = [...new Map(threads.map((one) => [one.threadId, one])).values()];
    return distinct.length > 1
      ? distinct.map((one) => ({ thread: one.threadId, name: threadName(one, false) }))
      : [];
  }
  return [...new Set(threads.map(({ pid }) => pid))].flatMap((pid) => {
    const own = threads.filter((one) => one.pid === pid);
    const process = { pid, name: processName(own.find(({ threadId }) => threadId === 0) ?? own[0]) };
    const each = own.map((one) => ({ pid, thread: one.threadId, name: threadName(one, true) }));
    return own.length > 1 ? [process, ...each] : [process];
  });
}

function ThreadMenu() {
  const { opening, state, go } = usePage();
  const { threads } = opening.status.overview;
  // Each run of a diff has process ids of its own.
  const withPid = state.view !== 'diff' && threads.some(({ pid }) => pid !== threads[0].pid);
  const choices: ThreadChoice[] = [{ name: 'All threads' }, ...threadChoices(threads, withPid)];
  const { pid, thread } = state;
  const isChosen = (one: ThreadChoice) => one.pid === pid && one.thread === thread;
  // A link or another view may have made a choice that this menu does not offer.
  if (!choices.some(isChosen)) {
    const name =
      thread === undefined
        ? `Process ${pid}`
        : threadName({ pid: pid!, threadId: thread }, pid !== undefined);
    choices.push({ pid, thread, name });
  }
  if (choices.length === 1) return null;
  return (
    <Choice
      label="Thread"
      value={choices.find(isChosen)!}
      options={choices.map((one) => [one, one.name])}
      onChange={(one) => go({ pid: one.pid, thread: one.thread })}
    />
  );
}

function MetricMenu() {
  const { opening, state, go } = usePage();
  const { metrics = [] } = opening;
  const metric = memoryMetricIn(opening, state);
  if (metrics.length < 2) return null;
  return (
    <Choice<MetricName>
      label="Metric"
      class={metric && 'metric' in withoutUnapplied(state) ? 'unapplied' : ''}
      value={metric ?? 'time'}
      options={metrics.map((one) => [one, METRIC_NAMES[one]])}
      onChange={(chosen) =>
        go({ metric: chosen, zoom: undefined, ...(chosen !== 'time' && forBytes(state)) })
      }
    />
  );
}

interface ChipProps {
  readonly class: string;
  readonly filter: string;
  readonly text?: string;
  /** The change that removes the filter. */
  readonly without: State;
}

function Chip({ class: name, filter, text = filter, without }: ChipProps) {
  const { href } = usePage();
  return (
    <a class={`chip ${name}`} href={href(without)} title={`Remove the filter ${shown(filter)}`}>
      <span>{shown(text)}</span>
      <span aria-hidden="true">×</span>
    </a>
  );
}

export function FilterMenus({ range }: { range?: Range }) {
  const { opening, screen, state, go, href } = usePage();
  const metric = memoryMetricIn(opening, state);
  const { clock, kinds, states, approximate } = screen.whole;
  const hits: Record<FilterKind, number> = { ...kinds, ...states };
  const classOf = (key: keyof State) =>
    key in withoutUnapplied(state) && state[key] !== undefined ? 'unapplied' : '';
  return (
    <div class="filters">
      {filterKey(state) !== '' && <a href={href(NO_FILTER)}>Clear filters</a>}
      {state.label?.map((item, _, all) => (
        <Chip
          class={classOf('label')}
          filter={item}
          text={item.indexOf('=') === item.length - 1 ? `no ${item.slice(0, -1)}` : item}
          without={{ label: all.length > 1 ? all.filter((other) => other !== item) : undefined }}
        />
      ))}
      {(['trace', 'span'] as const).map(
        (key) =>
          state[key] && (
            <Chip class={classOf(key)} filter={`${key} ${state[key]}`} without={{ [key]: undefined }} />
          ),
      )}
      {range && (
        <RangeFields
          what="time"
          unit="s"
          values={[state.from, state.to]}
          limits={range}
          most={{ value: range[1], message: `The recording ends at ${duration(1000 * range[1])}.` }}
          onChange={(from, to) => go({ from, to })}
        />
      )}
      <MetricMenu />
      <ThreadMenu />
      <Choice<FilterKind | undefined>
        label="Kind of work"
        class={classOf('kind')}
        value={state.kind}
        options={[
          [undefined, metric ? 'All kinds' : 'All work'],
          ...(metric ? KINDS_OF_BYTES : FILTER_KINDS)
            .filter((kind) => hits[kind] > 0 || kind === state.kind)
            .map((kind) => [kind, `Only ${KINDS[kind]}`] as const),
        ]}
        onChange={(kind) => go({ kind })}
      />
      {!approximate && clock && (
        <Choice
          label="Clock"
          class={classOf('clock')}
          value={state.clock ?? clock}
          options={[
            ['wall', 'Busy time'],
            ['cpu', 'CPU time'],
          ]}
          onChange={(chosen) => go({ clock: chosen === clock ? undefined : chosen })}
        />
      )}
    </div>
  );
}
