// Writes V8's .heapprofile format, which the Memory panel of DevTools opens.
import { NONE } from '../../profile/model';
import { callFramesOf, idOf, ROOT_FRAME } from './cpuprofile';
import type { Exported } from './exported';
import { bytesNote, byteTotals } from './exported-bytes';

/** A node for each distinct stack, placed at its call site. There is no list of samples, as viewers need none. */
export function* heapProfileText(exported: Exported): Generator<string> {
  const { streams } = exported.data;
  const sizes = new Map(byteTotals(exported, streams).map(({ stack, bytes }) => [stack, bytes]));
  const callFrames = callFramesOf(exported);
  const { firsts: parents, seconds: frames } = exported.stacks;
  const children = Array.from({ length: parents.length + 1 }, (): number[] => []);
  parents.forEach((parent, stack) => children[parent + 1].push(stack));

  yield '{"head":';
  // A stack can be deeper than recursion may go. Each entry is a node to open, or text to write.
  const pending: (number | string)[] = [NONE];
  for (let next; (next = pending.pop()) !== undefined;) {
    if (typeof next === 'string') {
      yield next;
      continue;
    }
    const callFrame = next === NONE ? ROOT_FRAME : callFrames[frames[next]];
    const node = JSON.stringify({ callFrame, selfSize: sizes.get(next) ?? 0, id: idOf(next) });
    yield `${node.slice(0, -1)},"children":[`;
    pending.push(']}');
    children[next + 1].toReversed().forEach((child, index) => pending.push(index > 0 ? ',' : '', child));
  }
  yield `,"samples":[],"profiler":${JSON.stringify(bytesNote(streams))}}\n`;
}
