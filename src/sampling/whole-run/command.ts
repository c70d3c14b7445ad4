// Finds out what can be known of a child before it starts.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- A namespace import would copy every export.
import fs = require('node:fs');
import { basename, delimiter, dirname, join, resolve } from 'node:path';

export interface Command {
  readonly file: string;
  /** Without the program's own name. */
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly cwd?: string;
}

export interface CommandFacts {
  /** Whether the child itself is Node, as opposed to something that may start Node later. */
  readonly isNode: boolean;
  readonly isElectron: boolean;
  /** Its arguments, and the shell scripts that it names. */
  readonly text: string;
}

const HEAD_BYTES = 32_768;
const MOST_SCRIPTS = 8;
const NODE_NAME = /^node(js|\.exe)?$/;
const SHELL_NAME = /^(a|ba|da|k|z)?sh$/;
/** In a shell's line, the first word of each command. */
const COMMAND_WORD = /(?:^|[;&|(\n]) *(?:exec +|env +|\w+=\S* +)*["']?([^\s"';&|()]+)/g;

/** The start of a text file. Empty for anything else. */
export function headOf(path: string): string {
  try {
    if (!fs.statSync(path, { throwIfNoEntry: false })?.isFile()) return '';
    const fd = fs.openSync(path, 'r');
    try {
      const bytes = Buffer.allocUnsafe(HEAD_BYTES);
      const head = bytes.subarray(0, fs.readSync(fd, bytes));
      return head.includes(0) ? '' : head.toString();
    } finally {
      fs.closeSync(fd);
    }
  } catch {
    return '';
  }
}

function findProgram(name: string, { env, cwd }: Command): string {
  const folders = basename(name) === name ? (env.PATH ?? '/usr/bin:/bin').split(delimiter) : [''];
  try {
    const found = folders.map((folder) => resolve(cwd ?? '', folder, name)).find(fs.existsSync);
    return found ? fs.realpathSync.native(found) : '';
  } catch {
    return '';
  }
}

/** A script for Node counts only by its first line, which may hold flags. */
const startingText = (path: string) => headOf(path).replace(/^(#!.*\bnode\b.*)[^]*/, '$1');

export function factsOf(command: Command): CommandFacts {
  const { file, args, cwd } = command;
  const line = args.join(' ');
  const program = findProgram(file, command);
  const name = basename(file);
  const script = startingText(program);
  const isNode = file === process.execPath || NODE_NAME.test(name) || /^#!.*\bnode\b/.test(script);
  const texts = [name, line, script];
  if (!isNode) {
    // Only programs and scripts are opened. Closing a data file would release the host's locks on it.
    const shellLine = SHELL_NAME.test(name) ? (args.find((word) => word[0] !== '-') ?? '') : '';
    const programs = [...shellLine.matchAll(COMMAND_WORD)].slice(0, MOST_SCRIPTS);
    const scripts = line.split(/[\s"';]/).filter((word) => word.endsWith('.sh'));
    for (const [, word] of programs) texts.push(startingText(findProgram(word, command)));
    for (const word of scripts.slice(0, MOST_SCRIPTS)) texts.push(headOf(resolve(cwd ?? '', word)));
  }
  // Electron's packagers put this file beside the executable.
  const isElectron = Boolean(
    program && findProgram(join(dirname(program), 'LICENSES.chromium.html'), command),
  );
  return { isNode, isElectron, text: texts.join('\n').replace(/^[ \t]*#(?!!).*/gm, '') };
}
