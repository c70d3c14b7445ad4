// The flags that shorten JSON.
import { type Command, Option } from 'commander';
import { parseCount } from './filter-flags';

export function briefFlag(): Option {
  return new Option('--brief', 'print JSON with only the conclusion, in at most 4 KB')
    .implies({ json: true })
    .conflicts('markdown');
}

/** For a command whose text has no `--top`. */
export function addJsonTopFlag(command: Command): Command {
  return command
    .option('--top <n>', 'with --json, the most entries in any list', parseCount)
    .hook('preAction', () => {
      const { top, json } = command.opts();
      if (top !== undefined && !json) command.error("error: option '--top' needs option '--json'");
    });
}
