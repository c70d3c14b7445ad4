// The tool of a question that has no layout of its own here.
import { plural } from '../../base/numbers';
import { isObject } from '../../base/options';
import { ask, type QuestionName } from '../../query/questions';
import type { Tool } from '../arguments';
import { marked } from '../marking';
import { questionTool } from './question-tool';

const toJson = (value: unknown) => JSON.stringify(value);

/** Each key gets a line, and so does each item of a list, so that pages can part them. */
function linesOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.map(toJson);
  if (!isObject(value)) return [toJson(value)];
  return Object.entries(value).flatMap(([key, part]) =>
    Array.isArray(part) && part.length > 0 ? [`${key}:`, ...part.map(toJson)] : `${key}: ${toJson(part)}`,
  );
}

export function plainTool(name: QuestionName): Tool {
  return questionTool(name, {
    description: `The ${name} of a profile, as lines of JSON.`,
    answer(reader, options) {
      const answer: unknown = ask(reader, name, options);
      const rows = (isObject(answer) ? (answer[name] ?? answer.rows) : answer) ?? [answer];
      const list = [rows].flat();
      return {
        conclusion:
          list.length === 0
            ? `There are no ${name}.`
            : `The first of ${plural(list.length, 'row')} is ${marked(toJson(list[0]))}.`,
        body: linesOf(answer).join('\n'),
      };
    },
  });
}
