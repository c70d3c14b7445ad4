import { shownName } from '../wire/script-names';
import { GeneratedScript } from './generated-script';
import { MappedScript } from './mapped-script';
import { loadSourceMap } from './saved-map';
import { strippedScript } from './stripped-script';
import type { ResolvedScript, ScriptInput } from './types';

export type * from './types.js';

/** Names the positions of one script from what a profile holds about it. Never throws. */
export function resolveScript(script: ScriptInput): ResolvedScript {
  const { sourceMap, originals } = script;
  const generated = new GeneratedScript(script);
  if (!sourceMap) {
    const beforeStripping = originals?.get('');
    return (
      (beforeStripping === undefined ? undefined : strippedScript(generated, beforeStripping)) ?? generated
    );
  }
  try {
    return new MappedScript(generated, loadSourceMap(generated, sourceMap));
  } catch (error) {
    const where = sourceMap.location === '' ? '' : ` (${shownName(sourceMap.location)})`;
    const notice = `The source map of ${generated.file}${where} was not used, as ${(error as Error).message}. Its positions are those of the generated code.`;
    return new GeneratedScript(script, [notice]);
  }
}
