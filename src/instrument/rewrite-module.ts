import { causeOf } from '../base/messages';
import { parseModule } from '../sources/parse';
import { TargetStatus } from '../wire/side-stream';
import { editsOf } from './body-edits';
import { definitionsNamed, noSuchFunction } from './choose';
import { type Definition, definitionsIn } from './definitions';
import { type Edit, insertionsOf, withInsertions } from './insertions';
import { mapComment } from './position-map';
import type { TargetOutcome } from './status';
import type { FunctionTarget } from './target';

/** The module with its targets rewritten, and what became of each. Throws if it cannot be rewritten at all. */
export function rewriteModule(
  text: string,
  path: string,
  targets: readonly FunctionTarget[],
): { code: string; outcomes: TargetOutcome[] } {
  const source = text.replace(/^\ufeff/, '');
  const parsed = parseModule(source, path);
  if (!parsed) throw new Error('its file could not be parsed');
  const definitions = definitionsIn(parsed.program);
  const edits: Edit[] = [];
  const takenBy = new Map<Definition, string>();

  const outcomes = targets.map(({ text: target, function: name }): TargetOutcome => {
    try {
      const found = definitionsNamed(name, definitions);
      if (found.length === 0)
        return { target, status: TargetStatus.noSuchFunction, reason: noSuchFunction(name, definitions) };
      const other = found.map((one) => takenBy.get(one)).find(Boolean);
      if (other) throw new Error(`it is tracked as ${other}`);
      edits.push(...found.flatMap((one) => editsOf(one, target, source)));
      for (const one of found) takenBy.set(one, target);
      return { target, status: TargetStatus.tracked, reason: '' };
    } catch (error) {
      return { target, status: TargetStatus.refused, reason: `${causeOf(error)}.` };
    }
  });
  if (edits.length === 0) return { code: text, outcomes };

  const insertions = insertionsOf(edits);
  const code = withInsertions(source, insertions);
  if ((parseModule(code, path)?.errors ?? Infinity) > parsed.errors)
    throw new Error('rewriting it would break its file. Use track() in the code');
  return { code: code + mapComment(source, path, insertions), outcomes };
}
