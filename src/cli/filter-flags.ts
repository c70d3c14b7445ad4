import { type Command, InvalidArgumentError, Option } from 'commander';
import { FILTER_KINDS } from '../analysis/select/filter';
import { parseRange } from '../profile/duration-range';
import { METRICS } from '../profile/memory';
import { TRACE_ID } from '../profile/traces';
import type { FilterName } from '../query/filters';
import { addTimeFlags } from './time-flags';

export function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 up.');
  return Number(text);
}

function parseId(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

function parseKind(text: string): string {
  if (!FILTER_KINDS.some((kind) => kind === text))
    throw new InvalidArgumentError(`Give one of ${FILTER_KINDS.join(', ')}.`);
  return text;
}

export function parsePattern(text: string): string {
  if (text === '')
    throw new InvalidArgumentError('Give a function, a path, a path:line:column or a /regexp/.');
  return text;
}

function listOf<Item>(parse: (text: string) => Item) {
  return (text: string, earlier: Item[] = []) => [...earlier, ...text.split(',').map(parse)];
}

function addPattern(text: string, earlier: string[] = []): string[] {
  return [...earlier, parsePattern(text)];
}

/** Makes a flag's parser of one that throws. The value stays text, as the API takes it. */
export function checkedBy(parse: (text: string, subject: string) => unknown): (text: string) => string {
  return (text) => {
    try {
      parse(text, 'It');
      return text;
    } catch (error) {
      throw new InvalidArgumentError((error as Error).message);
    }
  };
}

export function callFlag(): Option {
  return new Option('--call <name>', 'only tracked calls of this name').argParser(
    (name, earlier: string[] = []) => [...earlier, name],
  );
}

export function metricFlag(): Option {
  const help = 'count time, bytes allocated, or bytes still alive (default: time)';
  return new Option('--metric <metric>', help).choices(METRICS);
}

function labelFlag(): Option {
  return new Option(
    '--label <key=value>',
    'only samples with this label; key= for those without the key',
  ).argParser((text, earlier: string[] = []) => {
    if (!/^[^=]/.test(text)) throw new InvalidArgumentError('Give a key and a value, as in route=/cart.');
    return [...earlier, text];
  });
}

function parseTraceId(text: string): string {
  if (!TRACE_ID.test(text.trim()))
    throw new InvalidArgumentError("Give a trace's id, of 32 hexadecimal digits, or a traceparent header.");
  return text.trim();
}

function addSpanName(name: string, earlier: string[] = []): string[] {
  if (name === '') throw new InvalidArgumentError("Give a span's name, as --by span shows it.");
  return [...earlier, name];
}

export function addTagFlags(command: Command): Command {
  return command
    .addOption(labelFlag())
    .option('--trace <ids>', 'only samples of these OpenTelemetry traces', listOf(parseTraceId))
    .option('--span <name>', 'only samples taken while a span of this name was the active one', addSpanName);
}

export function focusFlag(): Option {
  const help = 'only stacks with this function, path, path:line:column or /regexp/';
  return new Option('--focus <pattern>', help).argParser(addPattern);
}

export function durationFlag(): Option {
  return new Option(
    '--duration <range>',
    'only tracked calls that took this long, as in 50ms.., ..2ms or 10ms..1s',
  ).argParser(checkedBy(parseRange));
}

/**
 * Adds the flags of all the filters. Help lists those that the command applies, by default all. The others are
 * still taken, so that one set of filters can be given to every command, and the answer then says what it left out.
 */
export function addFilterFlags(
  command: Command,
  heading = 'Which samples:',
  applied?: readonly FilterName[],
): Command {
  const earlier = command.options.length;
  const clock = new Option(
    '--clock <clock>',
    'count all busy time, or only time on a CPU (default: as recorded)',
  );
  command.optionsGroup(heading).addOption(metricFlag());
  addTimeFlags(command.addOption(clock.choices(['wall', 'cpu'])))
    .option('--thread <ids>', 'only these threads; 0 is the main thread', listOf(parseId))
    .option('--pid <ids>', 'only these processes', listOf(parseId));
  addTagFlags(command)
    .addOption(callFlag())
    .addOption(durationFlag())
    .option('--kind <kinds>', `only these of ${FILTER_KINDS.join(', ')}`, listOf(parseKind))
    .addOption(focusFlag())
    .option('--hide <pattern>', 'give the samples of matching frames to their callers', addPattern);
  for (const flag of command.options.slice(earlier))
    flag.hideHelp(applied !== undefined && !applied.includes(flag.name() as FilterName));
  return command;
}
