// Makes a tool of an entry in the query layer's table.
import type { Rule } from '../../base/options';
import { withDefaultMetric } from '../../query/filters';
import { loadOptionsFor, type OptionsOf, type QuestionName, rulesOf } from '../../query/questions';
import type { Reader } from '../../query/reader';
import { type Arguments, PATHS, type Tool } from '../arguments';
import type { Answer } from '../pages';

export interface Presentation<Options> {
  readonly description: string;
  readonly required?: readonly string[];
  /** Changes the question's rules into the tool's. */
  readonly rules?: (ofQuestion: Record<string, Rule>) => Record<string, Rule>;
  readonly answer: (reader: Reader, options: Options, paths: readonly string[]) => Answer;
}

/** The tool takes `paths`, the question's options, and the filters that it applies. */
export function questionTool<Name extends QuestionName, Options = OptionsOf<Name>>(
  name: Name,
  { description, required = [], rules = (same) => same, answer }: Presentation<Options>,
): Tool {
  return {
    description,
    rules: { paths: PATHS, ...rules(rulesOf(name)) },
    required: ['paths', ...required],
    answer({ paths, ...options }: Arguments & { paths: string[] }, profiles) {
      const reader = profiles.reader(paths, loadOptionsFor(name, options as OptionsOf<Name>));
      return answer(reader, withDefaultMetric(reader.data, options) as Options, paths);
    },
  };
}
