// Growth that is no leak, because the new objects only take the place of others.
import type { Blame, BlameKey } from './blame';
import { changeSince, type Growth } from './growth';
import type { JudgedStretch } from './judged-stretch';
import { aliveAt, bytesOf, type Life, typeOf } from './lives';

/** The other sites must have shrunk by more than chance, at this level. */
const SURELY_SHRANK = 0.005;

/**
 * Whether the objects replace ones that the same code made under another name. Optimizing a function can move its
 * bytes between a line, the whole function and a caller. A full cache then seems to shrink at one and grow at another.
 */
export function replacesRenamedObjects(
  { key, lives, growth }: { key: BlameKey; lives: readonly Life[]; growth: Growth },
  { recording, late, end }: JudgedStretch,
  blame: Blame,
): boolean {
  const [own, types] = [new Set(lives), new Set(growth.survivors.map(typeOf))];
  const mayBeSameCode = blame.sameCodeTest(key, new Set(growth.survivors.map(({ stack }) => stack)));
  const others = recording.lives.filter(
    (life) => life.died > late && !own.has(life) && types.has(typeOf(life)) && mayBeSameCode(life.stack),
  );
  const { bytes, chance } = changeSince(others, late, end);
  return bytes < 0 && chance < SURELY_SHRANK && -bytes > changeSince(lives, late, end).bytes / 2;
}

/** Twice what a fresh Node holds. A heap with more that was never sampled was in use before the recording began. */
const HEAP_OF_A_FRESH_NODE = 8e6;

/**
 * Whether the growth only replaces objects from before the recording, whose deaths cannot be seen. That is so if the
 * memory which no sample explains has shrunk by about as much.
 */
export function replacesUnseenObjects({ survivors }: Growth, { recording, late }: JudgedStretch): boolean {
  const { fullCollections, lives, gap } = recording;
  const [first, last] = [fullCollections[0], fullCollections[fullCollections.length - 1]];
  const { isOffHeap } = survivors[0];
  const [before, after] = [first, last].map(({ ended, heapBytes, externalBytes }) => {
    const sampled = bytesOf(aliveAt(lives, ended).filter((life) => life.isOffHeap === isOffHeap));
    return { unseen: (isOffHeap ? externalBytes : heapBytes) - sampled, noise: 3 * Math.sqrt(sampled * gap) };
  });
  const gained = bytesOf(survivors.filter(({ born }) => born > first.ended));
  return (
    first.ended <= late &&
    before.unseen > HEAP_OF_A_FRESH_NODE + before.noise &&
    before.unseen - after.unseen > gained / 2
  );
}
