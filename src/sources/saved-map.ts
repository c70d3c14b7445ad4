// Loads a script's source map from its record in the profile, and checks that the map fits the script.
import { MapStatus } from '../profile/records';
import { inlineMap } from '../wire/inline-map';
import { withoutSecrets } from '../wire/script-names';
import { mapBaseFile } from './file-names';
import type { GeneratedScript } from './generated-script';
import { SourceMap } from './source-map';
import type { SourceMapInput } from './types';

/** Throws for a map that is missing, broken or another script's, with a message that completes "it was not used, as". */
export function loadSourceMap(
  script: GeneratedScript,
  { status, location, content }: SourceMapInput,
): SourceMap {
  if (status !== MapStatus.saved && status !== MapStatus.inlineInSource)
    throw new Error(withoutSecrets(content));
  const { source = '', cwd, originals } = script.input;
  const text = status === MapStatus.saved ? content : inlineMap(source);
  const map = new SourceMap(text, { file: location || mapBaseFile(script.input), cwd }, originals);
  if (script.lines.textLength > 0 && map.lastLine > script.lines.lineCount) {
    throw new Error('it has more lines than the script, so it is from another build');
  }
  return map;
}
