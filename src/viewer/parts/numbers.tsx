import type { Share } from '../../analysis/shares/share';
import { percent } from '../../base/numbers';
import { bytesPhrase, hasBytes, intervalPhrase } from '../../phrases/sites';

export const cssPercent = (fraction: number) => `${(100 * Math.min(1, Math.max(0, fraction))).toFixed(3)}%`;

interface BarProps {
  readonly share: Pick<Share, 'fraction' | 'interval' | 'bytes' | 'bytesInterval'>;
  /** The share that fills the bar. */
  readonly full?: number;
  readonly tone?: 'second';
}

/** A share as a bar, and its interval as whiskers. */
export function ErrorBar({ share: { fraction, interval }, full = 1, tone }: BarProps) {
  return (
    <span class={`bar ${tone ?? ''}`} aria-hidden="true">
      <i class="fill" style={{ width: cssPercent(fraction / full) }} />
      <i
        class="whiskers"
        style={{ left: cssPercent(interval[0] / full), right: cssPercent(1 - interval[1] / full) }}
      />
    </span>
  );
}

export function ShareText({ share }: Pick<BarProps, 'share'>) {
  return (
    <span class="share">
      <b>{percent(share.fraction)}</b> <small>{intervalPhrase(share)}</small>
    </span>
  );
}

/** Nothing for a share of time. */
export function BytesText({ share }: Pick<BarProps, 'share'>) {
  return hasBytes(share) ? <span class="bytes">{bytesPhrase(share)}</span> : null;
}

export function ShareCell(props: BarProps) {
  return (
    <span class="share-cell">
      <ShareText share={props.share} />
      <ErrorBar {...props} />
      <BytesText share={props.share} />
    </span>
  );
}

/** Shows a phrase such as "12 ms (10–15)", with the interval at its end in smaller type. */
export function WithInterval({ phrase }: { phrase: string }) {
  const [, value, interval] = /^(.*?)(?: (\([^()]*\)))?$/.exec(phrase)!;
  return (
    <span class="share">
      <span>{value}</span> {interval && <small>{interval}</small>}
    </span>
  );
}
