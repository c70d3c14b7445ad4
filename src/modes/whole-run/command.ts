// Finds out what can be known of a child before it starts.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- A namespace import would copy every export.
import fs = require('node:fs');
import { dirname, join, resolve } from 'node:path';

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
const NODE_NAME = /^node(js)?$/;
const SHELL_NAME = /^(a|ba|da|k|z)?sh$/;
const WINDOWS_SHELL_NAME = /^(cmd|powershell|pwsh)$/;
const SCRIPT_FILE = /\.(sh|cmd|bat|ps1)$/i;
/** Electron's packagers put these beside the executable: the first on Linux and Windows, the second on macOS. */
const ELECTRON_FILES = ['LICENSES.chromium.html', '../Frameworks/Electron Framework.framework'];
const SANDBOX_NAME =
  /^(apptainer|bwrap|chroot|docker(-compose)?|firejail|flatpak|nerdctl|nsenter|nsjail|podman(-compose)?|proot|sandbox-exec|singularity|systemd-(nspawn|run)|unshare|wsl)$/;
/** In a shell's line, the first word of each command. */
const COMMAND_WORD =
  /(?:^|[;&|(\n]) *(?:(?:exec|env|sudo|call)(?: +-\S+)* +|\w+=\S{0,200} +)*["']?([^\s"';&|()]+)/g;

const isWindows = () => process.platform === 'win32';

/** The spelling that `env` has for a variable's name. Windows ignores its case, and usually has `Path`. */
export function spellingIn(env: NodeJS.ProcessEnv, name: string): string {
  return (isWindows() && Object.keys(env).find((key) => key.toUpperCase() === name)) || name;
}

/** `docker` for `/usr/bin/docker`, and on Windows for `C:\Docker\Docker.exe`. */
function programName(file: string): string {
  return isWindows()
    ? file.toLowerCase().replace(/^.*[\\/]|\.(exe|cmd|bat|com)$/g, '')
    : file.replace(/^.*\//, '');
}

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

/** The paths that a program's name may mean, in the order in which the system tries them. */
function pathsOf(name: string, env: NodeJS.ProcessEnv): string[] {
  if (!isWindows())
    return name.includes('/')
      ? [name]
      : (env.PATH ?? '/usr/bin:/bin').split(':').map((folder) => join(folder, name));
  const listed = (variable: string, usual: string) => (env[spellingIn(env, variable)] ?? usual).split(';');
  // npm puts a script for `sh` beside each of its `.cmd` files, under the bare name.
  const endings = /\.\w+$/.test(name) ? [''] : listed('PATHEXT', '.exe;.bat;.cmd');
  const folders = /[\\/]/.test(name) ? [''] : ['', ...listed('PATH', '')];
  return folders.flatMap((folder) =>
    endings.map((ending) => join(folder.replaceAll('"', ''), name + ending.toLowerCase())),
  );
}

function findProgram(name: string, { env, cwd }: Command): string {
  try {
    const found = pathsOf(name, env)
      .map((path) => resolve(cwd ?? '', path))
      .find(existsSync);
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
  const name = programName(file);
  let line = SHELL_NAME.test(name) ? (args.find((word) => word[0] !== '-') ?? '') : '';
  // These take all that follows their flag as the line.
  if (WINDOWS_SHELL_NAME.test(name)) line = args.join(' ').replace(/^.*?[/-](c|command) +"?/i, '');
  return Array.from(line.matchAll(COMMAND_WORD), ([, word]) => word).slice(0, MOST_SCRIPTS);
}

/**
 * The text of the scripts that a command names. No other file is opened, since closing a data file would release the
 * host's locks on it.
 */
function scriptsOf(command: Command, programs: readonly string[]): string[] {
  const words = command.args.flatMap((word) => word.split(/[\s"';]/));
  const files = words.filter((word) => SCRIPT_FILE.test(word)).slice(0, MOST_SCRIPTS);
  if (programs.some((program) => programName(program) === 'make')) files.push('Makefile');
  return [
    ...programs.map((program) => startingText(findProgram(program, command))),
    ...files.map((file) => headOf(resolve(command.cwd ?? '', file))),
  ];
}

export function factsOf(command: Command): CommandFacts {
  const { file, args } = command;
  const path = findProgram(file, command);
  const isNodeItself = file === process.execPath || NODE_NAME.test(programName(file));
  const firstLine = isNodeItself ? undefined : /^#!.*\bnode\b.*/.exec(headOf(path))?.[0];
  const programs = [file, ...programsOfShell(command)];
  const text = isNodeItself
    ? argumentsOfNode(args).join(' ')
    : (firstLine ?? [programName(file), args.join(' '), ...scriptsOf(command, programs)].join('\n'));
  const wrapped = /^(env|sudo)$/.test(programName(file)) ? args : [];
  return {
    isNode: isNodeItself || firstLine !== undefined,
    isElectron: path !== '' && ELECTRON_FILES.some((name) => findProgram(join(dirname(path), name), command)),
    isSandbox: [...programs, ...wrapped].some((program) => SANDBOX_NAME.test(programName(program))),
    text: text.replace(/^[ \t]*#(?!!).*/gm, ''),
  };
}
