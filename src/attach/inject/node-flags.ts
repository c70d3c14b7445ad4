// What a process's flags say about its debugger. They are only a first guess: the program may have overwritten its
// command line with a title, or set `process.debugPort`.
import { argumentsOf, variableOf } from '../processes';

export interface DebuggerFlags {
  readonly host: string;
  /** 0 lets the kernel choose. */
  readonly port: number;
  readonly opensAtStart: boolean;
  /** Whether the debugger tells its URL to those who ask at its port. */
  readonly tellsUrl: boolean;
}

const DEFAULTS: DebuggerFlags = { host: '127.0.0.1', port: 9229, opensAtStart: false, tellsUrl: true };
const OPENING_FLAGS = ['--inspect', '--inspect-brk', '--inspect-wait'];
const PORT_FLAGS = ['--inspect-port', '--debug-port'];

/** The words of NODE_OPTIONS and of the command line, in the order in which Node reads them. */
export function flagsOf(pid: number): string[] {
  const options = variableOf(pid, 'NODE_OPTIONS')?.replaceAll('"', '').split(' ') ?? [];
  return [...options, ...argumentsOf(pid).slice(1)];
}

/** Reads `PORT`, `HOST` or `HOST:PORT`. */
function addressIn(text: string): Partial<DebuggerFlags> {
  if (/^\d+$/.test(text)) return { port: Number(text) };
  const [, host, port] = /^(.*?)(?::(\d+))?$/s.exec(text) as (string | undefined)[];
  return { ...(host && { host }), port: port === undefined ? DEFAULTS.port : Number(port) };
}

export function debuggerFlagsIn(words: readonly string[]): DebuggerFlags {
  const flags = { ...DEFAULTS };
  words.forEach((word, index) => {
    const [spelling, value] = word.split('=') as [string, string?];
    const name = spelling.replaceAll('_', '-');
    const valueOrNext = value ?? words.at(index + 1) ?? '';
    if (OPENING_FLAGS.includes(name)) Object.assign(flags, { opensAtStart: true }, value && addressIn(value));
    if (PORT_FLAGS.includes(name)) Object.assign(flags, addressIn(valueOrNext));
    if (name === '--inspect-publish-uid') flags.tellsUrl = valueOrNext.split(',').includes('http');
  });
  return flags;
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(host);
}
