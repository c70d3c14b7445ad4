// Applies the model of collections to the samples of time, thread by thread.
import { addTo } from '../../base/sums';
import { timeAt, weightAt } from '../../profile/metric';
import { NONE, type ProfileData, type Stream } from '../../profile/model';
import { isModuleFrame } from '../../profile/module-frames';
import { SampleKind } from '../../profile/records';
import { processKey, seriesOf } from '../../profile/threads';
import { isModuleLoader, ownerOf } from '../select/code-owner';
import { isCounted } from '../select/tally';
import { unsampledCpuOf } from '../select/usage';
import { weightWhere } from '../shares/breakdown';
import { Charges } from '../shares/charges';
import { noCharge, type StackCharge } from '../shares/saving';
import type { Selection } from '../shares/selection';
import { type CostShares, costSharesOf } from './collection-cost';
import { type Generation, generationOf, GENERATIONS } from './collections';
import { forEachMade, type Recorded } from './lives';

/** Where collections cost less than this share, gains would hardly change, and nothing is moved. */
const SMALLEST_SHARE = 0.01;

/** One thread's samples in one kind of collection. */
interface Pauses {
  hits: number;
  readonly byStack: Map<number, number>;
}

interface Thread {
  readonly parts: readonly Stream[];
  readonly pauses: Record<Generation, Pauses>;
}

function threadOf({ data, clock, tally }: Selection, parts: readonly Stream[]): Thread {
  const pauses: Thread['pauses'] = {
    young: { hits: 0, byStack: new Map() },
    full: { hits: 0, byStack: new Map() },
  };
  for (const part of parts) {
    const { kind, stack, weight } = part.samples;
    for (let row = kind.indexOf(SampleKind.gc); row >= 0; row = kind.indexOf(SampleKind.gc, row + 1)) {
      if (stack[row] === NONE || !isCounted(part, row, clock)) continue;
      const [into, hits] = [pauses[generationOf(data, stack[row])], weightAt(tally.rate, part) * weight[row]];
      into.hits += hits;
      addTo(into.byStack, stack[row], hits);
    }
  }
  return { parts, pauses };
}

const threadsOf = (selection: Selection) =>
  seriesOf(selection.streams).map((parts) => threadOf(selection, parts));

/** For each process and kind of collection: the hits on V8's helpers that go with one on a sampled thread. */
function helperRatios({ streams, data, tally, unsampled }: Selection, threads: readonly Thread[]) {
  const ratios = new Map<string, Record<Generation, number>>();
  const processes = (unsampled && unsampledCpuOf(streams, data.streams)) ?? [];
  for (const { process, helperYoungMicros = 0, helperFullMicros = 0 } of processes) {
    const own = threads.filter(({ parts }) => processKey(parts[0]) === process);
    const ratioOf = (generation: Generation, micros: number) => {
      const paused = own.reduce((sum, { pauses }) => sum + pauses[generation].hits, 0);
      return paused > 0 ? timeAt(tally.rate!, 'µs').hitsIn(micros) / paused : 0;
    };
    ratios.set(process, {
      young: ratioOf('young', helperYoungMicros),
      full: ratioOf('full', helperFullMicros),
    });
  }
  return ratios;
}

/** Whether a stack ends in Node's work on a module, and not in the module's own code. */
function endsInLoader({ stacks, frames, functions }: ProfileData, leaf: number): boolean {
  for (let stack = leaf; stack !== NONE; stack = stacks.parent[stack]) {
    const fn = functions[frames.function[stacks.frame[stack]]];
    if (isModuleFrame(fn) || isModuleLoader(fn.file ?? '')) return true;
    if (fn.file !== null && ownerOf(fn.file) !== 'node') return false;
  }
  return false;
}

function* chargesFor(
  { data }: Selection,
  pauses: Pauses,
  shares: CostShares,
  helperRatio: number,
  hasAllocations: boolean,
): Generator<StackCharge> {
  let [leaf, most, hits] = [NONE, 0, pauses.hits];
  for (const [stack, paused] of pauses.byStack) {
    // What survives while a module is being loaded is that module, and those just before it.
    if (!hasAllocations && endsInLoader(data, stack)) {
      hits -= paused;
      const helpers = paused * helperRatio;
      yield { ...noCharge(), stack, leaf: NONE, helpers, modelled: paused + helpers };
      continue;
    }
    if (paused > most) [leaf, most] = [data.stacks.frame[stack], paused];
    yield {
      ...noCharge(),
      stack,
      leaf: NONE,
      left: paused * (1 - shares.setOff),
      helpers: paused * shares.setOff * helperRatio,
    };
  }
  const cost = hits * (1 + helperRatio);
  for (const [stack, { all, brief, avoidable }] of shares.owed) {
    yield {
      ...noCharge(),
      stack,
      leaf,
      arrived: hits * all,
      helpers: hits * all * helperRatio,
      modelled: cost * all,
      brief: cost * brief,
      avoidable: cost * avoidable,
    };
  }
}

/**
 * Tells which stacks bring on the thread's scavenges. The bytes that they allocate tell that best, since a steady loop
 * tends to run out of room at the same call each time. Without those, the calls that set scavenges off must do.
 */
function* pacesFor({ hits, byStack }: Pauses, recorded: Recorded | undefined): Generator<StackCharge> {
  const bytes = new Map<number, number>();
  if (recorded) {
    forEachMade(recorded.filtered, recorded.recording, ({ part: { allocations }, stack }, row) => {
      if (!allocations.rows.offHeap[row]) addTo(bytes, stack[row], allocations.rows.bytes[row]);
    });
  }
  const amounts = bytes.size > 0 ? bytes : byStack;
  const all = [...amounts.values()].reduce((a, b) => a + b, 0);
  for (const [stack, amount] of amounts)
    yield { ...noCharge(), stack, leaf: NONE, pace: (hits * amount) / all };
}

/**
 * The selection with the cost of collections on the calls that it is owed to, or on none where those are not known.
 * It is the same selection if nothing moves. That is so under a filter that picks some of a thread's samples, since
 * removing a call does take the collections that it set off out of those.
 *
 * `allocations` gives the sampled allocations, whose stacks are numbered as the selection's are. `whole` has all the
 * samples in collections, if the selection has set some apart.
 */
export function withCollectionsCharged(
  selection: Selection,
  allocations: () => readonly Recorded[],
  whole = selection,
): Selection {
  const { tally, keeps, memoryMetric, unsampled } = selection;
  const paused = weightWhere(tally, tally.kind, SampleKind.gc);
  const least = SMALLEST_SHARE * tally.samples;
  if (memoryMetric || keeps === 'samples' || paused === 0 || paused + (unsampled?.helpers ?? 0) < least)
    return selection;

  const threads = threadsOf(selection);
  const ratios = helperRatios(selection, whole === selection ? threads : threadsOf(whole));
  const recordedIn = new Map(allocations().flatMap((one) => one.recording.parts.map(({ id }) => [id, one])));
  const charges = threads.flatMap(({ parts, pauses }) => {
    const recorded = recordedIn.get(parts[0].id);
    const shares = costSharesOf(parts, recorded?.recording);
    const ratio = ratios.get(processKey(parts[0]));
    const costs = GENERATIONS.filter((generation) => pauses[generation].hits > 0).flatMap((generation) => [
      ...chargesFor(
        selection,
        pauses[generation],
        shares[generation],
        ratio?.[generation] ?? 0,
        recorded !== undefined,
      ),
    ]);
    return [...costs, ...pacesFor(pauses.young.hits > 0 ? pauses.young : pauses.full, recorded)];
  });
  const changed = charges.reduce((sum, { arrived, helpers }) => sum + arrived + helpers, 0);
  return changed < least ? selection : new Charges(selection, charges).selection;
}
