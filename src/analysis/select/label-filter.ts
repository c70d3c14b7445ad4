import { count, plural } from '../../base/numbers';
import { OTHER } from '../../profile/labels';
import type { LabelSet, Notice, ProfileData } from '../../profile/model';
import { hitsBySet, hitsByValue, keysOf, valueIn } from './label-hits';

const MOST_LISTED = 10;

export const UNLABELLED_CALLS: Notice = {
  code: 'unlabelled-calls',
  message: 'Only samples have labels and spans. Durations and waits are of all the calls.',
};

interface WantedLabel {
  readonly text: string;
  readonly key: string;
  /** Null for samples without the key, and undefined for those with any value. */
  readonly value: string | null | undefined;
}

/** Reads `key=value`, `key=` or `key`. */
export function parseLabel(text: string): WantedLabel {
  const at = text.indexOf('=');
  return at < 0
    ? { text, key: text, value: undefined }
    : { text, key: text.slice(0, at), value: text.slice(at + 1) || null };
}

function matches({ key, value }: WantedLabel, set: LabelSet): boolean {
  return value === undefined ? set.has(key) : valueIn(set, key) === value;
}

/** For each key that is wanted, the set must match one of the items with that key. */
export function labelsPass(wanted: readonly WantedLabel[], set: LabelSet): boolean {
  return wanted.every(({ key }) => wanted.some((one) => one.key === key && matches(one, set)));
}

/** The first few texts, quoted, and how many more there are. */
export function listed(texts: readonly string[]): string {
  const shown = texts.slice(0, MOST_LISTED).map((text) => JSON.stringify(text));
  return (
    shown.join(', ') + (texts.length > shown.length ? ` and ${count(texts.length - shown.length)} more` : '')
  );
}

/** Says which keys there are, or which values if `key` is one of them. */
export function labelsOnOffer(data: ProfileData, key?: string): string {
  const bySet = hitsBySet(data.streams, 'wall', null);
  const keys = keysOf(data, bySet.keys());
  if (keys.length === 0) return 'No sample has a label. The program sets them with withLabels().';
  if (key === undefined || !keys.includes(key)) return `The keys are ${listed(keys)}.`;
  const values = [...hitsByValue(data, bySet, key)]
    .sort((a, b) => b[1] - a[1])
    .flatMap(([value]) => value ?? []);
  return `The values of ${key} are ${listed(values)}.`;
}

/** Which rows of `labelSets` pass the filter. */
export function labelTest(
  data: ProfileData,
  items: readonly string[],
): { isKept: boolean[]; notices: Notice[] } {
  const { labelSets = [new Map<string, string>()] } = data;
  const wanted = items.map(parseLabel);
  const keys = [...new Set(wanted.map(({ key }) => key))];
  const passes = (set: LabelSet, key: string) => wanted.some((one) => one.key === key && matches(one, set));
  const isKept = labelSets.map((set) => labelsPass(wanted, set));

  const bySet = [...hitsBySet(data.streams, 'wall', null)];
  const isSeen = (one: WantedLabel) => bySet.some(([set]) => matches(one, labelSets[set]));
  const notices: Notice[] = wanted
    // `key=` keeps every sample if none has the key. That is probably a typing mistake, so it gets a notice too.
    .filter((one) => !isSeen(one) || (one.value === null && !isSeen({ ...one, value: undefined })))
    .map((one) => ({
      code: 'no-match',
      message: `No sample has the label "${isSeen(one) ? one.key : one.text}". ${labelsOnOffer(data, one.key)}`,
    }));

  // A label that was past a limit reads as OTHER, and may really have had a wanted value.
  const mayPass = (set: LabelSet, key: string) =>
    passes(set, key) ||
    (valueIn(set, key) === OTHER && (!set.has(key) || wanted.some((one) => one.key === key && one.value)));
  const unsure = bySet
    .filter(([set]) => !isKept[set] && keys.every((key) => mayPass(labelSets[set], key)))
    .reduce((sum, [, hits]) => sum + hits, 0);
  if (unsure > 0) {
    const message = `The filter leaves out ${plural(unsure, 'sample')} whose label is ${OTHER}, and some may belong in it.`;
    notices.push({ code: 'label-overflow', message });
  }

  return { isKept, notices };
}
