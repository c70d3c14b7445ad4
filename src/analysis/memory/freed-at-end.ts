// A program that ends by itself may let go of its leak, and the last collection then frees it like any garbage.
import { size } from '../../base/numbers';
import { countUpTo } from '../../base/search';
import { groupBy } from '../../base/sums';
import type { Notice } from '../../profile/model';
import type { Blame } from './blame';
import type { JudgedStretch } from './judged-stretch';
import { leaksOf } from './leaks';
import { bytesOf, collectionsSurvived, type Life } from './lives';

/** A site was emptied if it kept less than this share of what the last collection freed. */
const KEPT = 0.1;
/** This share of what was freed must have survived an earlier collection. Otherwise it is young garbage. */
const LASTED = 1 / 5;

/** The stretch with only the sites that its last collection emptied, and as if that had freed nothing. */
function withEndUndone(stretch: JudgedStretch, blame: Blame): JudgedStretch {
  const { recording, end } = stretch;
  const isFreed = ({ died }: Life) => died >= end && died < Infinity;
  const wasEmptied = (lives: readonly Life[]) => {
    const freed = lives.filter(isFreed);
    const kept = lives.filter(({ died }) => died === Infinity);
    const lasted = freed.filter((life) => collectionsSurvived(life, recording) > 0);
    return bytesOf(kept) < KEPT * bytesOf(freed) && bytesOf(lasted) > LASTED * bytesOf(freed);
  };
  const lives = [...groupBy(recording.lives, ({ stack }) => blame.keyOf(stack)).values()]
    .filter(wasEmptied)
    .flat()
    .map((life) => (isFreed(life) ? { ...life, died: Infinity } : life))
    .sort((a, b) => a.born - b.born);
  return { ...stretch, recording: { ...recording, lives } };
}

/** Whether the last full collection came when the thread's work was over. */
function endsWithCollection({ recording: { parts, births, to }, end }: JudgedStretch): boolean {
  return parts[parts.length - 1].ended && countUpTo(births, to) === countUpTo(births, end);
}

/** Names the site that would be the worst leak, had the last collection not emptied it. */
export function noticesOnFreedAtEnd(stretches: readonly JudgedStretch[], blame: Blame): Notice[] {
  const undone = stretches.filter(endsWithCollection).map((stretch) => withEndUndone(stretch, blame));
  return leaksOf(undone, blame)
    .slice(0, 1)
    .map(({ site: { file, line, functionLine }, retainedBytes }) => ({
      code: 'freed-at-end',
      message:
        `${size(retainedBytes)} from ${file}:${line ?? functionLine} piled up until the last collection freed it. ` +
        'That is garbage, or a leak that the program let go of as it ended. To tell which, stop recording earlier, as --for does.',
    }));
}
