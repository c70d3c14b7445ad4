// From a call of a tool to the text that the agent gets.
import { ProfilerError } from '../base/errors';
import { checkedArguments } from './arguments';
import { marked } from './marking';
import { pageOf } from './pages';
import type { Profiles } from './profiles';
import { TOOLS } from './tools/index';

export interface ToolCall {
  readonly name: string;
  readonly given: Readonly<Record<string, unknown>>;
}

export interface Reply {
  readonly text: string;
  readonly isError: boolean;
}

const ERROR_BYTES = 1500;

/** A message can quote the profile, as when it lists the tracked names. */
export function failure(error: unknown): Reply {
  const kind = error instanceof ProfilerError ? error.code : 'Unexpected error';
  const message = error instanceof Error ? error.message : String(error);
  return { text: `${kind}: ${marked(message, ERROR_BYTES)}`, isError: true };
}

export function replyTo({ name, given }: ToolCall, profiles: Profiles): Reply {
  try {
    const tool = TOOLS.get(name)!;
    const { own, paging } = checkedArguments(tool, given);
    return { text: pageOf(tool.answer(own, profiles), paging), isError: false };
  } catch (error) {
    return failure(error);
  }
}
