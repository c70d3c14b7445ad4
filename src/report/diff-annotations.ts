// What `diff` and `compare` say with --format locations.
import { type AnyChange, type AnyDiff, type ChangeCause, directionsOf } from '../analysis/diff/result';
import { ownerOf } from '../analysis/select/code-owner';
import {
  differencePhrase,
  type DiffReportOptions,
  gateSentence,
  noiseSentences,
  noticesByPlace,
  positionOf,
  ratioPhrase,
  sectionsOf,
  timesPhrase,
  verdictSentence,
} from '../phrases/diff';
import { type Annotated, type Annotation, warningsIn } from './location-lines';
import { nameOfSite } from './waiting-blocks';

/** A pull request holds no package's files, so a change in a package is put at the program's call that leads there. */
function ofCause(cause: ChangeCause<AnyChange>, { metric, gate }: AnyDiff): Annotation {
  const site = positionOf(cause);
  const own =
    ownerOf(site.file) === 'program'
      ? undefined
      : cause.callers.findLast(({ file }) => ownerOf(file) === 'program');
  const what = metric ? `More bytes ${metric}` : 'Slower';
  const past = gate?.regressions.includes(cause) ? ', past the margin' : '';
  const figures = `${differencePhrase(cause)}, ${timesPhrase(cause)}, ${ratioPhrase(cause)}`;
  const message = `${what}${past} (${figures}): ${nameOfSite({ ...site, text: cause.text })}`;
  return { site, message, preferably: own, otherwise: cause.callers.toReversed() };
}

/** Only what got worse, since each line becomes a warning. */
export function diffAnnotations(diff: AnyDiff, options: DiffReportOptions): Annotated {
  const { onVerdict, others } = noticesByPlace(diff);
  const { down } = directionsOf(diff.metric);
  return {
    annotations: sectionsOf(diff, options)
      .flatMap(({ changes }) => changes)
      .flatMap((change) => ('callers' in change && change.change !== down ? ofCause(change, diff) : [])),
    notes: [
      verdictSentence(diff),
      ...(diff.gate ? [gateSentence(diff.gate, diff)] : []),
      ...warningsIn([...onVerdict, ...others]),
      ...noiseSentences(diff),
    ],
  };
}
