// What became of files and their samples, and how that is said.
import * as v from 'valibot';
import { count, plural } from '../base/numbers';

const FATES = {
  sent: 'sent',
  refused: 'refused as invalid',
  tooOld: 'too old for the server',
  removed: 'removed by the disk cap before they were sent',
  unreadable: 'unreadable',
  left: 'left at exit',
} as const;
export type Fate = keyof typeof FATES;

const total = v.pipe(v.number(), v.minValue(0));
/** `uncounted` is how many of the files had an unknown number of samples. */
const Amount = v.object({ files: total, samples: total, uncounted: total });
export type Amount = v.InferOutput<typeof Amount>;

export const Totals = v.record(v.picklist(Object.keys(FATES) as Fate[]), Amount);
export type Totals = Partial<Record<Fate, Amount>>;

export function addTo(
  totals: Totals,
  fate: Fate,
  { files = 0, samples = 0, uncounted = 0 }: Partial<Amount>,
): void {
  const sum = (totals[fate] ??= { files: 0, samples: 0, uncounted: 0 });
  sum.files += files;
  sum.samples += samples;
  sum.uncounted += uncounted;
}

function amountText({ files, samples, uncounted }: Amount): string {
  if (uncounted === 0) return `${plural(files, 'file')} (${plural(samples, 'sample')})`;
  const known =
    samples > 0
      ? `${plural(samples, 'sample')}, and an unknown number in ${count(uncounted)} of the files`
      : '';
  return `${plural(files, 'file')} (${known || 'samples unknown'})`;
}

export function sentText({ sent }: Totals): string {
  return `Sent ${amountText(sent ?? { files: 0, samples: 0, uncounted: 0 })}.`;
}

/** Empty if nothing was lost. */
export function lossesText(totals: Totals): string {
  const losses = (Object.keys(FATES) as Fate[]).flatMap((fate) => {
    const amount = totals[fate];
    return fate !== 'sent' && amount ? `${amountText(amount)} ${FATES[fate]}` : [];
  });
  return losses.length > 0 ? `Not sent: ${losses.join('; ')}.` : '';
}
