import { shownName } from '../wire/script-names';
import { GeneratedScript } from './generated-script';
import { MappedScript } from './mapped-script';
import { movedLines } from './moved-lines';
import { editedScript, RewrittenScript, wrappedScript } from './rewritten-script';
import { loadSourceMap } from './saved-map';
import { strippedScript } from './stripped-script';
import type { ResolvedScript, ScriptInput } from './types';

export type * from './types.js';

/** The script through its source map, if it has one that can be used. */
function throughMap(generated: GeneratedScript): ResolvedScript {
  try {
    const map = loadSourceMap(generated);
    return map ? new MappedScript(generated, map) : generated;
  } catch (error) {
    const location = generated.input.sourceMap?.location;
    const where = location ? ` (${shownName(location)})` : '';
    const notice = `The source map of ${generated.file}${where} was not used, as ${(error as Error).message}. Its positions are those of the generated code.`;
    return new GeneratedScript(generated.input, [notice]);
  }
}

/** Names the positions of one script from what a profile holds about it. Never throws. */
export function resolveScript(script: ScriptInput): ResolvedScript {
  const { sourceMap, originals, onDisk } = script;
  const generated = new GeneratedScript(script);
  const fileText = originals?.get('');
  const stripped = sourceMap || fileText === undefined ? undefined : strippedScript(generated, fileText);
  if (stripped) return stripped;

  const resolved = throughMap(generated);
  const isMapped = resolved instanceof MappedScript;
  // A loader's own map explains what the loader changed. A map that came with the file does not.
  if (isMapped && !onDisk?.ownsMap) return resolved;
  const moved = movedLines(generated, isMapped ? -generated.wrapperLength : generated.columnOffset);
  if (moved === 'none') return resolved;
  if (moved !== 'all') return wrappedScript(resolved, generated, moved);
  return onDisk?.isNewer ? editedScript(generated) : new RewrittenScript(generated);
}
