// Other formats have no kinds, so a frame that is not JavaScript carries its kind in its name: `[builtin] JsonParse`.
import { FunctionKind, SampleKind } from './records';

/** A frame's name without its tag, its kind, and the kind of a sample whose innermost frame it is. */
export interface ClassifiedFrame {
  readonly name: string;
  readonly kind: FunctionKind;
  readonly sampleKind: SampleKind;
}

export type Tag = Exclude<keyof typeof FunctionKind | keyof typeof SampleKind, 'javascript'>;

const TAGGED =
  /^\[(builtin|native|regexp|wasm|gc|omitted|unreadable|compile|idle|own|dropped|missed|absent)\](?: |$)/;
const V8_REGEXP_PREFIX = 'RegExp: ';
const FUNCTION_KINDS: Partial<Record<Tag, FunctionKind>> = FunctionKind;
const SAMPLE_KINDS: Partial<Record<Tag, SampleKind>> = SampleKind;

export function tagged(tag: Tag, name = ''): string {
  return name === '' ? `[${tag}]` : `[${tag}] ${name}`;
}

export function classifyTag(tag: Tag, name = ''): ClassifiedFrame {
  const kind = FUNCTION_KINDS[tag] ?? FunctionKind.native;
  return { name, kind, sampleKind: SAMPLE_KINDS[tag] ?? SampleKind.javascript };
}

/** Reads our tags and V8's own names. Undefined for an ordinary name. */
export function classifyLabel(label: string): ClassifiedFrame | undefined {
  const tag = TAGGED.exec(label);
  if (tag) return classifyTag(tag[1] as Tag, label.slice(tag[0].length));
  if (label === '(idle)') return classifyTag('idle');
  if (label === '(program)') return classifyTag('native', label);
  if (label === '(garbage collector)') return classifyTag('gc');
  if (label.startsWith(V8_REGEXP_PREFIX)) return classifyTag('regexp', label.slice(V8_REGEXP_PREFIX.length));
  return undefined;
}
