// The flags that choose a time range, such as `--from 14:30` and `--to -5m`.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseTime, parseTimeRange, settledRange, type TypedTime } from '../profile/typed-times';

/** Commander names the flag only in an error of its own class. */
function flagParser<Value>(parse: (text: string) => Value): (text: string) => Value {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError((error as Error).message);
    }
  };
}

export function rangeFlag(name: string, description: string): Option {
  return new Option(`--${name} <from..to>`, description).argParser(flagParser(parseTimeRange));
}

/** Adds the flags that make a command's options a TimeRange. */
export function addTimeFlags(command: Command): Command {
  const parse = flagParser(parseTime);
  return command
    .option(
      '--from <time>',
      'start at 14:30, 2026-03-01T14:30Z, -15m (ago), or 2.5s into the recording; local time unless a zone is given',
      parse,
    )
    .option('--to <time>', 'end at such a time', parse)
    .hook('preAction', () => {
      const { from, to } = command.opts<{ from?: TypedTime; to?: TypedTime }>();
      for (const [key, time] of Object.entries(settledRange(from, to, new Date())))
        if (time !== undefined) command.setOptionValue(key, time);
    });
}
