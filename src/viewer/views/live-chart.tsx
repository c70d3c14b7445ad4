// Live bytes over time, with a band for each site. The legend doubles as the readout of one moment.
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { MemorySite } from '../../analysis/memory/blame';
import type { LiveBytes } from '../../analysis/memory/live-bytes';
import { size } from '../../base/numbers';
import type { Range } from '../../html/activity';
import { usePage } from '../context';
import { cssPercent } from '../parts/numbers';
import { RangeDrag } from '../parts/range-drag';
import { linearScale, roundValueAt } from '../scale';
import { TimeAxis } from '../time/track';

/** The style sheet has a colour for each. */
const MOST_SITES = 5;
const HEADROOM = 1.08;
const BYTE_TICKS = 5;
/** How many points each key moves the cursor by. */
const STEPS: Record<string, number | undefined> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
  Home: -Infinity,
  End: Infinity,
};

interface Band {
  readonly colour: string;
  /** Absent for the band of all other sites. */
  readonly site?: MemorySite;
  readonly bytes: readonly number[];
  /** The bytes of the bands under it. */
  readonly below: readonly number[];
}

/** From the bottom up. */
function bandsOf({ bytes: all, sites }: LiveBytes): Band[] {
  let below = all.map(() => 0);
  const bands = sites.slice(0, MOST_SITES).map(({ site, bytes }, index): Band => {
    const band = { colour: `band-${index}`, site, bytes, below };
    below = below.map((sum, point) => sum + bytes[point]);
    return band;
  });
  // Each curve is rounded to whole bytes, so a few may be left over where there is no other site.
  const rest = all.map((sum, point) => (sum - below[point] > MOST_SITES ? sum - below[point] : 0));
  return rest.some(Boolean) ? [...bands, { colour: 'band-rest', bytes: rest, below }] : bands;
}

/** A round number of bytes, as "20 MB" in place of "20.0 MB". */
const tickName = (bytes: number) => size(bytes).replace(/\.0+ |(\.\d*[1-9])0+ /, '$1 ');

interface ChartProps {
  readonly live: LiveBytes;
  /** When the first recording began, in Unix milliseconds. */
  readonly origin: number;
  readonly subjectOf: (site: MemorySite) => ComponentChildren;
}

export function LiveChart({ live, origin, subjectOf }: ChartProps) {
  const { go } = usePage();
  const last = live.times.length - 1;
  const [pointed, setPointed] = useState<number>();
  const point = pointed ?? last;
  const moveTo = (wanted: number) => setPointed(Math.max(0, Math.min(last, Math.round(wanted))));

  const seconds = live.times.map((time) => (time - origin) / 1000);
  // Each point ends a step, so the chart begins one step before the first. Rounding undoes the error of Unix times.
  const range: Range = [Math.max(0, Number((2 * seconds[0] - seconds[1]).toFixed(5))), seconds[last]];
  const [across, up] = [linearScale(...range), linearScale(0, HEADROOM * Math.max(...live.bytes))];
  const bands = bandsOf(live);
  const outlineOf = ({ bytes, below }: Band) => {
    const corner = (amount: number, at: number) => `${across.place(seconds[at])},${1 - up.place(amount)}`;
    const top = bytes.map((amount, at) => corner(below[at] + amount, at));
    return [...top, ...below.map(corner).reverse()].join(' ');
  };
  const follow = ({ currentTarget, clientX }: PointerEvent) => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    moveTo(((clientX - left) / width) * (last + 1) - 1);
  };
  const step = (event: KeyboardEvent) => {
    const points = STEPS[event.key];
    if (points === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    moveTo(point + points);
  };
  const moment = `${roundValueAt(across, across.place(seconds[point]))} s`;
  return (
    <section class="card live" aria-label="Live bytes">
      <div class="live-chart">
        <div class="byte-axis" aria-hidden="true">
          {up.ticks(BYTE_TICKS).map((bytes) => (
            <span style={{ bottom: cssPercent(up.place(bytes)) }}>{tickName(bytes)}</span>
          ))}
        </div>
        <div
          class="plot"
          role="slider"
          tabIndex={0}
          aria-label="The moment whose live bytes the legend gives"
          aria-valuemin={0}
          aria-valuemax={last}
          aria-valuenow={point}
          aria-valuetext={`${size(live.bytes[point])} at ${moment}`}
          onPointerDown={follow}
          onPointerMove={follow}
          onPointerLeave={({ pointerType }) => pointerType === 'mouse' && setPointed(undefined)}
          onKeyDown={step}
        >
          <RangeDrag scale={across} onChoose={(chosen) => chosen && go({ from: chosen[0], to: chosen[1] })}>
            <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
              {up.ticks(BYTE_TICKS).map((bytes) => (
                <path d={`M0 ${1 - up.place(bytes)}H1`} />
              ))}
              {bands.map((band) => (
                <polygon class={band.colour} points={outlineOf(band)} />
              ))}
            </svg>
            {pointed !== undefined && (
              <i class="moment" style={{ left: cssPercent(across.place(seconds[point])) }} />
            )}
          </RangeDrag>
        </div>
        <TimeAxis range={range} />
      </div>
      <ul class="measured" aria-label="Legend">
        <li class="all">
          <span>All, at {moment}</span>
          <b>{size(live.bytes[point])}</b>
        </li>
        {bands.map(({ colour, site, bytes }) => (
          <li>
            <i class={`swatch ${colour}`} />
            {site ? subjectOf(site) : <span class="muted">All other calls</span>}
            <span>{size(bytes[point])}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}
