// The count and quantiles of a name's calls.
import type { Capture } from '../../analysis/calls/captures';
import type { DurationStats, Quantile } from '../../analysis/calls/duration-stats';
import type { NamedCalls } from '../../analysis/calls/summary';
import { count, duration, span } from '../../base/numbers';
import { quantileName, quantilePhrase } from '../../phrases/calls';
import { shown } from '../names';
import { WithInterval } from '../parts/numbers';

/** One with no upper bound only repeats the longest call. */
export function knownQuantiles({ quantiles }: DurationStats): Quantile[] {
  return quantiles.filter(({ quantile, intervalMs }) => quantile === 0.5 || intervalMs[1] !== null);
}

function figuresOf(stats: DurationStats): Map<string, string> {
  const quantiles = knownQuantiles(stats).map((one) => [quantileName(one), quantilePhrase(one)] as const);
  const longest = stats.longestMs === null ? [] : [['longest', span(stats.longestMs)] as const];
  return new Map([['calls', count(stats.count)], ...quantiles, ...longest]);
}

export function Figures({ stats }: { stats: DurationStats }) {
  return (
    <dl class="figures">
      {Array.from(figuresOf(stats), ([name, phrase]) => (
        <div>
          <dt>{name}</dt>
          <dd>
            <WithInterval phrase={phrase} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Captures({ named, captures }: { named: NamedCalls; captures: readonly Capture[] }) {
  const columns = [...figuresOf(named).keys()];
  return (
    <div class="captures">
      <table aria-label="Captures">
        <thead>
          <tr>
            <td />
            {columns.map((name) => (
              <th>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {captures.map(({ durationMs, until }, index) => {
            const figures = figuresOf(named.captures[index]);
            return (
              <tr>
                <th>
                  <i class={`swatch ${index === 0 ? 'first' : 'second'}`} /> Capture {index + 1}{' '}
                  <small>
                    {duration(durationMs)}
                    {until !== null && `, until ${shown(until)}`}
                  </small>
                </th>
                {columns.map((name) => (
                  <td>
                    {figures.has(name) ? (
                      <WithInterval phrase={figures.get(name)!} />
                    ) : (
                      <small>too few calls</small>
                    )}
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
