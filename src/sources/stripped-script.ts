// Node's type stripping overwrites types with spaces, so every offset in the script is one in its original.
import type { GeneratedScript } from './generated-script';
import { OriginalFile } from './original-file';
import type { FunctionInput, ResolvedFunction, ResolvedScript } from './types';

/** Whether `code` is `original` with parts blanked. Stripping may also add a semicolon or move a parenthesis. */
function isStrippedFrom(code: string, original: string): boolean {
  if (code.length < original.length || !/^\s*(?:\/\/# sourceURL=.*\s*)?$/.test(code.slice(original.length))) {
    return false;
  }
  for (let at = 0; at < original.length; at++) {
    if (code[at] !== original[at] && !/[\s;()]/.test(code[at])) return false;
  }
  return true;
}

/** Undefined if the text that was saved is not that of the script. */
export function strippedScript(generated: GeneratedScript, text: string): ResolvedScript | undefined {
  const { source = '' } = generated.input;
  const original = new OriginalFile(generated.file, text);
  const markLength = source.startsWith('\ufeff') ? 1 : 0;
  if (!isStrippedFrom(source.slice(markLength), original.text)) return undefined;

  const inOriginal = (offset: number | undefined) =>
    offset === undefined ? undefined : Math.max(0, offset - markLength);
  const describe = (fn: FunctionInput): ResolvedFunction => {
    const start = fn.start === 0 ? undefined : inOriginal(generated.offsetOf(fn.start));
    const definition = start === undefined ? undefined : original.definitionAt(start);
    return definition ? original.describe(definition) : generated.function(fn);
  };
  return {
    file: generated.file,
    site(position, fn) {
      const site = { ...generated.site(position, fn), function: describe(fn) };
      const offset = inOriginal(generated.offsetOf(position));
      return offset === undefined
        ? site
        : { ...site, neverIterates: false, callText: () => original.textAt(offset) };
    },
    function: describe,
    textOf: (file) => (file === generated.file ? original.text : undefined),
    notices: () => [],
  };
}
