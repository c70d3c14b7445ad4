// Counts the files and samples that were sent or lost, and puts those counts into sentences.
import * as v from 'valibot';
import { count, plural } from '../base/numbers';

const OUTCOME_WORDS = {
  sent: 'sent',
  refused: 'refused as invalid',
  tooOld: 'too old for the server',
  removed: 'removed by the disk cap before they were sent',
  unreadable: 'unreadable',
  left: 'left at exit',
} as const;
export type PartOutcome = keyof typeof OUTCOME_WORDS;

const total = v.pipe(v.number(), v.minValue(0));
/** `uncounted` is how many of the files had an unknown number of samples. */
const Amount = v.object({ files: total, samples: total, uncounted: total });
export type Amount = v.InferOutput<typeof Amount>;

export const Totals = v.record(v.picklist(Object.keys(OUTCOME_WORDS) as PartOutcome[]), Amount);
export type Totals = Partial<Record<PartOutcome, Amount>>;

export function addToTotals(
  totals: Totals,
  outcome: PartOutcome,
  { files = 0, samples = 0, uncounted = 0 }: Partial<Amount>,
): void {
  const sum = (totals[outcome] ??= { files: 0, samples: 0, uncounted: 0 });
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

/** The sentence about all that was not sent. Empty if nothing was lost. */
export function lossesText(totals: Totals): string {
  const losses = (Object.keys(OUTCOME_WORDS) as PartOutcome[]).flatMap((outcome) => {
    const amount = totals[outcome];
    return outcome !== 'sent' && amount ? `${amountText(amount)} ${OUTCOME_WORDS[outcome]}` : [];
  });
  return losses.length > 0 ? `Not sent: ${losses.join('; ')}.` : '';
}
