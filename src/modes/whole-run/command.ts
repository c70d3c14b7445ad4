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
  /** Whether the child runs its command in a container or a sandbox, whose file system lacks the stub. */
  readonly isSandbox: boolean;
  /** Whatever may give Node its flags: the arguments, and the shell scripts or the Makefile that they lead to. */
  readonly text: string;
}

// Saved at load, since the program's tests may replace them later.
const { closeSync, existsSync, openSync, readSync, statSync } = fs;
const realpathSync = fs.realpathSync.native;

const HEAD_BYTES = 32_768;
const MOST_SCRIPTS = 8;
const NODE_NAME = /^node(js|\.exe)?$/;
const SHELL_NAME = /^(a|ba|da|k|z)?sh$/;
const SANDBOX_NAME =
  /^(apptainer|bwrap|chroot|docker(-compose)?|firejail|flatpak|nerdctl|nsenter|nsjail|podman(-compose)?|proot|singularity|systemd-(nspawn|run)|unshare)$/;
/** In a shell's line, the first word of each command. */
const COMMAND_WORD =
  /(?:^|[;&|(\n]) *(?:(?:exec|env|sudo)(?: +-\S+)* +|\w+=\S{0,200} +)*["']?([^\s"';&|()]+)/g;

/** The start of a text file. Empty for anything else. */
export function headOf(path: string): string {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return '';
    const fd = openSync(path, 'r');
    try {
      const bytes = Buffer.allocUnsafe(HEAD_BYTES);
      const head = bytes.subarray(0, readSync(fd, bytes));
      return head.includes(0) ? '' : head.toString();
    } finally {
      closeSync(fd);
    }
  } catch {
    return '';
  }
}

function findProgram(name: string, { env, cwd }: Command): string {
  const folders = basename(name) === name ? (env.PATH ?? '/usr/bin:/bin').split(delimiter) : [''];
  try {
    const found = folders.map((folder) => resolve(cwd ?? '', folder, name)).find(existsSync);
    return found ? realpathSync(found) : '';
  } catch {
    return '';
  }
}

/** The start of a script. Of a script for Node, only the `#!` line is kept, since only that can hold flags. */
const startingText = (path: string) => headOf(path).replace(/^(#!.*\bnode\b.*)[^]*/, '$1');

/** Node's own arguments, without the script's. A word that follows a flag is kept, as it may be the flag's value. */
function argumentsOfNode(args: readonly string[]): readonly string[] {
  const mayTakeValue = (word = '') => /^-(?!-$)[^=]*$/.test(word);
  const script = args.findIndex((word, index) => !word.startsWith('-') && !mayTakeValue(args[index - 1]));
  return script === -1 ? args : args.slice(0, script);
}

/** The programs that a shell's command line names. */
function programsOfShell({ file, args }: Command): string[] {
  const line = SHELL_NAME.test(basename(file)) ? (args.find((word) => word[0] !== '-') ?? '') : '';
  return Array.from(line.matchAll(COMMAND_WORD), ([, word]) => word).slice(0, MOST_SCRIPTS);
}

/**
 * The text of the scripts that a command names. No other file is opened, since closing a data file would release the
 * host's locks on it.
 */
function scriptsOf(command: Command, programs: readonly string[]): string[] {
  const words = command.args.flatMap((word) => word.split(/[\s"';]/));
  const files = words.filter((word) => word.endsWith('.sh')).slice(0, MOST_SCRIPTS);
  if (programs.some((program) => basename(program) === 'make')) files.push('Makefile');
  return [
    ...programs.map((program) => startingText(findProgram(program, command))),
    ...files.map((file) => headOf(resolve(command.cwd ?? '', file))),
  ];
}

export function factsOf(command: Command): CommandFacts {
  const { file, args } = command;
  const path = findProgram(file, command);
  const isNodeItself = file === process.execPath || NODE_NAME.test(basename(file));
  const firstLine = isNodeItself ? undefined : /^#!.*\bnode\b.*/.exec(headOf(path))?.[0];
  const programs = [file, ...programsOfShell(command)];
  const text = isNodeItself
    ? argumentsOfNode(args).join(' ')
    : (firstLine ?? [basename(file), args.join(' '), ...scriptsOf(command, programs)].join('\n'));
  const wrapped = /^(env|sudo)$/.test(basename(file)) ? args : [];
  return {
    isNode: isNodeItself || firstLine !== undefined,
    // Electron's packagers put this file beside the executable.
    isElectron: Boolean(path && findProgram(join(dirname(path), 'LICENSES.chromium.html'), command)),
    isSandbox: [...programs, ...wrapped].some((program) => SANDBOX_NAME.test(basename(program))),
    text: text.replace(/^[ \t]*#(?!!).*/gm, ''),
  };
}
