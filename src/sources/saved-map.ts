// Loads a script's source map from its record in the profile, and checks that the map fits the script.
import { MapStatus } from '../profile/records';
import { inlineMap } from '../wire/inline-map';
import { withoutSecrets } from '../wire/script-names';
import { mapBaseFile } from './file-names';
import type { GeneratedScript } from './generated-script';
import { SourceMap } from './source-map';

/** V8 ignores a block comment, and a URL with a space. */
const MAP_COMMENT = /^\/[/*]# sourceMappingURL=\S/;

export function endsInMapComment(source: string): boolean {
  const code = source.trimEnd();
  return MAP_COMMENT.test(code.slice(code.lastIndexOf('\n') + 1));
}

/**
 * Undefined for a script that names no map. Throws for a map that is missing, broken or another script's, with a
 * message that completes "it was not used, as".
 */
export function loadSourceMap(script: GeneratedScript): SourceMap | undefined {
  const { source = '', sourceMap, cwd, originals } = script.input;
  if (!sourceMap && endsInMapComment(source))
    throw new Error('the comment that names it could not be followed');
  if (!sourceMap) return undefined;
  const { status, location, content } = sourceMap;
  if (status !== MapStatus.saved && status !== MapStatus.inlineInSource)
    throw new Error(withoutSecrets(content));
  const text = status === MapStatus.saved ? content : inlineMap(source);
  const map = new SourceMap(text, { file: location || mapBaseFile(script.input), cwd }, originals);
  if (script.lines.textLength > 0 && map.lastLine > script.lines.lineCount) {
    throw new Error('it has more lines than the script, so it is from another build');
  }
  return map;
}
