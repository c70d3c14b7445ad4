// Lays out the leaks, the largest allocators and the live bytes of a memory profile.
import type { Leak } from '../analysis/memory/leaks';
import { heldAtEnd } from '../analysis/memory/live-bytes';
import type { MemoryAccount } from '../analysis/memory/memory-account';
import { duration, percent, size, sizeWithin } from '../base/numbers';
import {
  allocationSentence,
  leakDetails,
  leakRatePhrase,
  memorySiteLocation,
  memorySiteName,
  noLeakSentences,
  residentSentence,
} from '../phrases/memory';
import { type Entry, type Layout, warningLines } from './layout';

const MOST_LEAKS = 5;
const SMALLEST_ALLOCATOR = 0.01;
const BARS = '▁▂▃▄▅▆▇█';
const BARS_IN_A_LINE = 20;
/** A site that never held this share of the most that all held is not drawn. */
const SMALLEST_DRAWN = 0.03;

function entryOf(leak: Leak, index: number, layout: Layout): Entry {
  const { site } = leak;
  return {
    number: `${index + 1}.`,
    amount: leakRatePhrase(leak),
    call: memorySiteName(site),
    location: memorySiteLocation(site, layout),
    context: site.text && site.function ? `in ${site.function}` : '',
    details: leakDetails(leak, layout),
  };
}

/** The verdict alone, with no heading. */
export function leakLines(account: MemoryAccount, layout: Layout, most = MOST_LEAKS): string[] {
  const { leaks, notices } = account;
  const more = leaks.length - most;
  return [
    ...warningLines(notices, layout),
    ...layout.entries(leaks.slice(0, most).map((leak, index) => entryOf(leak, index, layout))),
    ...layout.sentences(
      leaks.length === 0 ? noLeakSentences(account) : more > 0 ? [`--json lists ${more} more.`] : [],
    ),
  ];
}

export function leakBlocks(account: MemoryAccount, layout: Layout, most?: number): string[][] {
  const explanation = 'The calls whose surviving bytes keep growing, and how fast, with 95% intervals.';
  return [
    account.leaks.length > 0 ? layout.heading('Leaks', explanation) : [],
    leakLines(account, layout, most),
  ];
}

export function allocatorBlocks(account: MemoryAccount, layout: Layout): string[][] {
  const allocators = account.allocators.filter(({ fraction }) => fraction >= SMALLEST_ALLOCATOR);
  if (allocators.length === 0) return [];
  const hasCosts = account.collectionMs !== null;
  const explanation =
    allocationSentence(account) +
    (hasCosts ? " Each call's part of that time is estimated from the bytes that survive." : '') +
    ' --metric allocated has every view.';
  const rows = allocators.map(
    ({ site, bytes, bytesInterval, fraction, survivingFraction, collectionMs }) => ({
      numbers: [
        percent(fraction),
        sizeWithin(bytes, bytesInterval),
        percent(survivingFraction),
        ...(collectionMs === null ? [] : [duration(collectionMs)]),
      ],
      depth: 0,
      name: memorySiteName(site),
      location: memorySiteLocation(site, layout),
    }),
  );
  const headers = ['share', 'bytes', 'survives', ...(hasCosts ? ['collecting'] : [])];
  return [
    layout.heading('Largest allocators', explanation),
    layout.table({ headers, subject: 'call', rows }),
  ];
}

/** Each bar is the most that was held in its stretch of time, on a scale from 0 to the line's own peak. */
function barsOf(bytes: readonly number[]): string {
  const [peak, step] = [Math.max(...bytes), bytes.length / BARS_IN_A_LINE];
  return Array.from({ length: BARS_IN_A_LINE }, (_, bar) => {
    const most = Math.max(...bytes.slice(bar * step, (bar + 1) * step));
    return BARS[Math.round(((BARS.length - 1) * most) / peak)];
  }).join('');
}

/** What a program held when it died, by call. */
export function aliveAtEndLines({ live }: MemoryAccount, layout: Layout): string[] {
  const total = live.bytes.at(-1) ?? 0;
  const rows = heldAtEnd(live)
    .filter(({ held }) => held > 0 && held >= SMALLEST_DRAWN * total)
    .map(({ site, held }) => ({
      numbers: [percent(held / total), size(held)],
      depth: 0,
      name: memorySiteName(site),
      location: memorySiteLocation(site, layout),
    }));
  if (rows.length === 0) return [];
  return [
    ...layout.title(`Alive when it died, about ${size(total)}:`),
    ...layout.table({ headers: ['share', 'bytes'], subject: 'allocated by', rows }),
  ];
}

export function liveBlocks({ live, resident }: MemoryAccount, layout: Layout): string[][] {
  const peak = Math.max(...live.bytes);
  const residentLines = layout.sentences(resident ? [residentSentence(resident)] : []);
  if (peak === 0) return [residentLines];
  const rowOf = (bytes: number[], name: string, location: string) => ({
    numbers: [barsOf(bytes), size(Math.max(...bytes)), size(bytes[bytes.length - 1])],
    depth: 0,
    name,
    location,
  });
  const rows = live.sites
    .filter(({ bytes }) => Math.max(...bytes) >= SMALLEST_DRAWN * peak)
    .map(({ site, bytes }) => rowOf(bytes, memorySiteName(site), memorySiteLocation(site, layout)));
  const length = duration(live.times.length * (live.times[1] - live.times[0]));
  return [
    layout.heading(
      'Live bytes',
      `What collections left alive of each call's bytes, over the ${length}. --metric retained has every view.`,
    ),
    layout.table({
      headers: ['over time', 'peak', 'at end'],
      subject: 'call',
      rows: [rowOf(live.bytes, '(all)', ''), ...rows],
    }),
    residentLines,
  ];
}
