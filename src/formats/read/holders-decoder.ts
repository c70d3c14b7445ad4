// Decodes the record of what holds each sampled allocation.
import { type HolderStep, STEP_KINDS } from '../../profile/memory';
import { withoutFileScheme } from '../../sources/file-names';
import { checkCount, damaged } from '../refusals';
import type { ByteReader } from './byte-reader';

const LONGEST_PATH = 100;

/** The last step of each path, by the number of the allocation that it leads to. */
export function readHolders(input: string, body: ByteReader): Map<number, HolderStep> {
  const texts = [''];
  for (let left = body.uint(); left > 0; left--) checkCount(input, 'holders', texts.push(body.text()));
  const text = () => texts[body.optionalId('text', texts.length - 1)];

  const steps: (HolderStep | undefined)[] = [undefined];
  const lengths = [0];
  for (let left = body.uint(); left > 0; left--) {
    const before = body.optionalId('step', steps.length - 1);
    if (lengths[before] === LONGEST_PATH) throw damaged(input, 'a path to an allocation is too long');
    lengths.push(lengths[before] + 1);
    // A later release may add kinds.
    const kind = STEP_KINDS.at(body.uint()) ?? 'omitted';
    const [name, file, type] = [text(), withoutFileScheme(text()), text()];
    const [run, times] = [body.uint(), body.uint()];
    checkCount(input, 'holders', steps.push({ before: steps[before], kind, name, file, type, run, times }));
  }

  const paths = new Map<number, HolderStep>();
  for (let number = 0; body.remaining > 0;) {
    number += body.uint();
    const last = steps[body.optionalId('step', steps.length - 1)];
    if (last) checkCount(input, 'holders', paths.set(number, last).size);
  }
  return paths;
}
