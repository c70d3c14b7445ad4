// From a profile's source map record to a map that fits its script.
import { inlineMap } from '../profile/inline-map.js';
import { withoutSecrets } from '../profile/script-names.js';
import { mapBaseFile } from './file-names.js';
import type { GeneratedScript } from './generated-script.js';
import { SourceMap } from './source-map.js';
import type { SourceMapInput } from './types.js';

const SAVED = 0;
const INLINE_IN_SOURCE = 1;

/** Throws for a map that is missing, broken or another script's, with a message that completes "it was not used, as". */
export function loadSourceMap(
  script: GeneratedScript,
  { status, location, content }: SourceMapInput,
): SourceMap {
  if (status !== SAVED && status !== INLINE_IN_SOURCE) throw new Error(withoutSecrets(content));
  const { source = '', cwd, originals } = script.input;
  const text = status === SAVED ? content : inlineMap(source);
  const map = new SourceMap(text, { file: location || mapBaseFile(script.input), cwd }, originals);
  if (script.lines.textLength > 0 && map.lastLine > script.lines.lineCount) {
    throw new Error('it has more lines than the script, so it is from another build');
  }
  return map;
}
