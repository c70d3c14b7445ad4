// Does what one page of the manual says. manual.test.ts has the conventions.
import { copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import manifest from '../../../package.json';
import { run, succeeded } from '../../support/children';
import { tempFolder, writeFiles } from '../../support/folders';
import { blocksOf, patched, titleOf } from '../../support/pages';
import { projectRoot } from '../../support/paths';
import { isListening, portsIn, withLocalAddresses } from './addresses';
import { isRunning, openTerminal, type Typed } from './terminal';

const EXAMPLE_LINK = /(?<=\]\((?:\.\.\/)*)examples\/[\w-]+\.\w+(?=\))/g;
/** Node's own files do not match, as their lines differ between releases. */
const LOCATION = /[\w-]+\.[cm]?[jt]sx?:\d+(?::\d+)?/g;
const WORD = /\b[a-z]{3,}\b/gi;
/** A host is never failed for a mistake in its settings, so only these words tell of one. */
const NOT_SAMPLED =
  /^profiler: (.*(unsampled|No Node\.js process was sampled|No report|Cannot )|sampling with (the inspector|a fallback))/m;
const KILL = /^kill (?:-(?:INT|TERM|KILL|9) )?(%\d|\$\S+)/;
/** What a writer gets when its reader, such as `head`, has had enough. */
const BROKEN_PIPE = 141;

const ENVIRONMENT = {
  BROWSER: 'true',
  NO_COLOR: '1',
  // `--inject` opens the debugger, whose usual port may be taken.
  NODE_OPTIONS: '--inspect-port=0',
  npm_config_offline: 'true',
  npm_config_yes: 'false',
  npm_config_update_notifier: 'false',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_AUTHOR_NAME: 'Reader',
  GIT_COMMITTER_NAME: 'Reader',
  EMAIL: 'reader@example.invalid',
};

type Command = Typed & { readonly line: string };

const transcriptOf = (commands: readonly Command[]) =>
  commands.map((command) => `$ ${command.line}\n${command.output()}`).join('\n');

function linkPackage(name: string, folder: string): void {
  if (!(name in { ...manifest.dependencies, ...manifest.devDependencies }))
    throw new Error(`${name} is not among our dependencies.`);
  const link = (path: string) => {
    const target = join(folder, 'node_modules', path);
    mkdirSync(dirname(target), { recursive: true });
    if (!existsSync(target)) symlinkSync(join(projectRoot, 'node_modules', path), target);
  };
  link(name);
  const { bin = {} } = JSON.parse(
    readFileSync(join(folder, 'node_modules', name, 'package.json'), 'utf8'),
  ) as {
    bin?: string | object;
  };
  for (const command of typeof bin === 'string' ? [basename(name)] : Object.keys(bin))
    link(`.bin/${command}`);
}

/** Figures and their order vary from run to run, so only the first thing that a block names is required. */
function checkShown(shown: string, commands: readonly Command[]): void {
  const output = commands.map((command) => command.output()).join('\n');
  const place = shown.match(LOCATION)?.[0];
  // On Node 20 a leak has a line only if V8 happens not to optimize its code. The report says when it has none.
  const location = output.includes('V8 did not tell the line of a leak') ? place?.split(':')[0] : place;
  const words = shown
    .split('\n')
    .find((line) => line.match(WORD))
    ?.match(WORD);
  const required = location ? [location] : (words ?? [shown.trim()]);
  const missing = required.find((text) => !new RegExp(`${text.replace(/\W/g, '\\$&')}(?!\\d)`).test(output));
  if (missing)
    throw new Error(`${missing} was not printed. The page shows:\n${shown}\n${transcriptOf(commands)}`);
}

function isMeant(status: number, line: string): boolean {
  if (/\s# fails\b/.test(line)) return status !== 0;
  const stated = /\s# exits with (\d+)/.exec(line);
  return stated ? status === Number(stated[1]) : status === 0 || status === BROKEN_PIPE;
}

class Reader {
  readonly commands: Command[] = [];
  readonly #jobs: Command[] = [];
  readonly #files = new Map<string, string>();
  readonly #folder: string;
  readonly #type: (line: string) => Promise<Typed>;
  /** Where the last `sh` block begins in `commands`. */
  #blockStart = 0;

  constructor(folder: string) {
    this.#folder = folder;
    this.#type = openTerminal(folder, ENVIRONMENT);
  }

  async take(info: string, text: string): Promise<void> {
    const title = titleOf(info);
    if (title) {
      const isChange = info.startsWith('diff ');
      const content = isChange ? patched(readFileSync(join(this.#folder, title), 'utf8'), text) : text;
      this.#files.set(title, content);
      writeFiles(this.#folder, { [title]: content });
    } else if (info === 'sh') {
      this.#blockStart = this.commands.length;
      const lines = text.replaceAll('\\\n', '').split('\n');
      for (const line of lines.filter((one) => /^\s*[^#\s]/.test(one))) await this.#enter(line);
    } else if (info === 'text') {
      checkShown(text, [...new Set([...this.#jobs, ...this.commands.slice(this.#blockStart)])]);
    } else {
      throw new Error(`A block that is not sh or text needs a title, which names its file:\n${text}`);
    }
  }

  async #enter(line: string): Promise<void> {
    const code = line.replace(/\s+#.*/, '');
    const script = /^npm (?:run (\S+)|(test))/.exec(code);
    if (/^npm (install|i|ci)\b/.test(code)) {
      // Options are left out, and so is a URL, path or tarball, which is this package.
      const names = code
        .split(/\s+/)
        .slice(2)
        .filter((word) => !/^[-./~]|:|\.tgz$/.test(word));
      for (const name of names) linkPackage(name.replace(/(?<=.)@.*/, ''), this.#folder);
    } else if (script && !this.#files.has('package.json')) {
      expect(Object.keys(manifest.scripts)).toContain(script.at(1) ?? 'test');
    } else if (code.endsWith('&')) {
      await this.#start(line, this.#readinessOf(code));
    } else if (/\s# until Ctrl\+C/.test(line)) {
      const { job } = await this.#start(`{ ${code}; } &`, (output) => output.search(LOCATION) >= 0);
      process.kill(-job, 'SIGINT');
      await this.#waitFor(job);
    } else {
      const target = KILL.exec(code)?.[1];
      const killed = target && (await this.#type(`jobs -p ${target} 2>/dev/null || echo ${target}`)).output();
      const command = await this.#run(line);
      if (!isMeant(command.status, line))
        throw new Error(`This ended with ${command.status}:\n${transcriptOf([command, ...this.#jobs])}`);
      if (killed) await this.#waitFor(Number(killed));
    }
  }

  #readinessOf(code: string): (output: string) => boolean {
    const program = code.split(/\s+/).findLast((word) => this.#files.has(word));
    if (!program) return () => true;
    const ports = portsIn(`${code}\n${this.#files.get(program)}`);
    const unused = ports.filter((port) => !isListening(port));
    return (output) => (unused.length > 0 ? unused.some(isListening) : output !== '');
  }

  async #run(line: string): Promise<Command> {
    const command = { line, ...(await this.#type(line)) };
    this.commands.push(command);
    return command;
  }

  async #start(line: string, isReady: (output: string) => boolean): Promise<Command> {
    const command = await this.#run(line);
    this.#jobs.push(command);
    while (!isReady(command.output()) && isRunning(command.job)) await sleep(50);
    if (!isReady(command.output())) throw new Error(`This ended early:\n${transcriptOf([command])}`);
    return command;
  }

  async #waitFor(job: number): Promise<void> {
    // A launcher such as npx can end before the program that it started has written its profile.
    while (isRunning(job)) await sleep(50);
    // As at a prompt, the shell then forgets the job, and the next one is %1 again.
    await this.#type(`wait ${job}; jobs`);
  }
}

/** Follows a page in a new folder, with a copy of the install in `installed`. Gives the number of commands run. */
export async function follow(page: string, installed: string): Promise<number> {
  const folder = tempFolder();
  await succeeded(run('cp', ['-al', join(installed, 'node_modules'), folder]));
  copyFileSync(join(installed, 'package.json'), join(folder, 'package.json'));
  for (const example of page.match(EXAMPLE_LINK) ?? [])
    copyFileSync(join(projectRoot, example), join(folder, basename(example)));

  const reader = new Reader(folder);
  try {
    for (const { info, text } of blocksOf(await withLocalAddresses(page))) await reader.take(info, text);
  } finally {
    if (process.env.SHOW_OUTPUT) console.log(transcriptOf(reader.commands));
  }
  const unsampled = reader.commands.filter((command) => NOT_SAMPLED.test(command.output()));
  if (unsampled.length > 0) throw new Error(`This was not sampled:\n${transcriptOf(unsampled)}`);
  return reader.commands.length;
}
