// Pairs the constructs of a script with those of the file that a loader made it from, where no source map does.
import type { Construct } from './constructs';
import { parseJavaScript, parseOriginal } from './parse';
import { exportedNames, IMPORT, type Signature, signaturesOf } from './signatures';
import { SyntaxIndex } from './syntax-index';

/** Both texts are parsed whole, so a longer script is not matched. */
const MAX_MATCHED_LENGTH = 4 * 2 ** 20;

/** Strictest first. Each is tried on the constructs that those before it left without a pair. */
const KEYS: ((signature: Signature) => string | undefined)[] = [
  ({ scope, family, name, detail }) => [scope, family, name, detail].join('\n'),
  ({ scope, family, name }) => [scope, family, name].join('\n'),
  // Compilers move some code to another function, such as a field's value to the constructor.
  ({ family, name, detail }) => (name === '' ? undefined : [family, name, detail].join('\n')),
];

export interface Counterparts {
  /** Of the script. */
  readonly index: SyntaxIndex;
  /** From the script's constructs to the file's. */
  readonly pairs: ReadonlyMap<Construct, Construct>;
}

function grouped(signatures: Iterable<Signature>, keyOf: (typeof KEYS)[number]): Map<string, Signature[]> {
  const groups = new Map<string, Signature[]>();
  for (const signature of signatures) {
    const key = keyOf(signature);
    if (key !== undefined) (groups.get(key) ?? groups.set(key, []).get(key)!).push(signature);
  }
  return groups;
}

/** Like constructs are paired in order, but only if both sides have as many. Otherwise any pair would be a guess. */
function pairUp(ran: readonly Signature[], written: readonly Signature[]): Map<Construct, Construct> {
  const pairs = new Map<Construct, Construct>();
  const [ranLeft, writtenLeft] = [new Set(ran), new Set(written)];
  for (const keyOf of KEYS) {
    const writtenGroups = grouped(writtenLeft, keyOf);
    for (const [key, group] of grouped(ranLeft, keyOf)) {
      const others = writtenGroups.get(key);
      if (others?.length !== group.length) continue;
      group.forEach((signature, index) => {
        pairs.set(signature.construct, others[index].construct);
        ranLeft.delete(signature);
        writtenLeft.delete(others[index]);
      });
    }
  }
  // The call that loads a module, and the reading of an imported name, are part of the construct around them.
  for (const { construct, name, parent } of ranLeft) {
    const around = parent && pairs.get(parent.construct);
    if (around && (construct.kind === 'property' || name.startsWith(IMPORT))) pairs.set(construct, around);
  }
  return pairs;
}

/** Undefined if either text cannot be parsed. */
export function counterpartsOf(
  source: string,
  file: { file: string; text: string },
): Counterparts | undefined {
  if (Math.max(source.length, file.text.length) > MAX_MATCHED_LENGTH) return undefined;
  const written = parseOriginal(file.text, file.file);
  const ran = written && parseJavaScript(source);
  if (!written || !ran) return undefined;
  const exported = exportedNames(written);
  const ranSignatures = signaturesOf(ran, source, exported);
  return {
    index: new SyntaxIndex(ranSignatures.map(({ construct }) => construct)),
    pairs: pairUp(ranSignatures, signaturesOf(written, file.text, exported)),
  };
}
