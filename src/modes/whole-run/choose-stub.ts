// Decides whether a child or a worker can preload the stub and still run as it would unsampled.
import { resolve, sep } from 'node:path';
import { packageFolder } from '../../base/location';
import { headOf } from './command';
import { copiedStub, packagedStub, packageIsThere } from './stub-file';

/** The stub to preload, or else the words that follow "was not sampled, because". */
export type StubChoice =
  { readonly stub: string; readonly reason?: never } | { stub?: never; reason: string };

export interface ChildStart {
  /** Whatever may give Node its flags: arguments, NODE_OPTIONS and shell scripts. */
  readonly text: string;
  readonly cwd?: string;
  /** False for a program that may start Node much later, when the package may be gone. */
  readonly isNode: boolean;
  readonly hasNodeOptions: boolean;
}

const PERMISSION = /--(experimental-)?permission(?![\w-])/;
/** Flags that rule out a preload: Node would refuse one that is not listed, or build it into its output. */
const EXCLUSIVE = /--(experimental-policy|build-snapshot|build-sea|experimental-sea-config)\b/;
const ENV_FILE = /--env-file(?:-if-exists)?[= ]["']?([^\s"']+)/g;
const CONFIG_FILE = /--(?:experimental-)?(default-)?config-file(?:[= ]["']?([^\s"'-][^\s"']*))?/g;
/** Matches a script that acts on whether NODE_OPTIONS is unset: a shell's default or test, or a Makefile's default. */
const TESTS_OPTIONS =
  /\$\{NODE_OPTIONS:?[-=][^}]|-[zn] +"?\$\{?NODE_OPTIONS\b|\bNODE_OPTIONS *\?=|\b(if|IF) .{0,16}((defined|DEFINED) |%|\$env:)NODE_OPTIONS/;
const READABLE = /--allow-fs-read[= ]["']?([^\s"']+)/g;

/** Whether the permission flags let the child load this package and its addon. */
function maySample({ text, cwd = '' }: ChildStart): boolean {
  const covers = (path: string) =>
    path === '*' || (packageFolder() + sep).startsWith(resolve(cwd, path).replace(/[\\/]?\*?$/, sep));
  return text.includes('--allow-addons') && [...text.matchAll(READABLE)].some(([, path]) => covers(path));
}

function setsNodeOptionsByDefault({ text, cwd = '' }: ChildStart): boolean {
  const files = [...text.matchAll(ENV_FILE)].map(([, path]) => headOf(resolve(cwd, path)));
  return TESTS_OPTIONS.test(text) || /^(export )? *NODE_OPTIONS *=/m.test(files.join('\n'));
}

function configuresPermission({ text, cwd = '' }: ChildStart): boolean {
  return [...text.matchAll(CONFIG_FILE)].some(([, isDefault, path]) =>
    headOf(resolve(cwd, (!isDefault && path) || 'node.config.json')).includes('permission"'),
  );
}

export function chooseStub(start: ChildStart): StubChoice {
  const { text, isNode, hasNodeOptions } = start;
  if (!packageIsThere()) return { reason: 'the files of "profiler" have been deleted or replaced' };
  // These checks apply only if Node is involved, since other programs have flags of the same names.
  if (isNode || /node/i.test(text)) {
    if (PERMISSION.test(text) || configuresPermission(start)) {
      return isNode && maySample(start)
        ? { stub: packagedStub() }
        : { reason: 'the permission model might not let it load "profiler"' };
    }
    const flag = EXCLUSIVE.exec(text);
    if (flag) return { reason: `a preload cannot go with ${flag[0]}` };
    if (!hasNodeOptions && setsNodeOptionsByDefault(start))
      return { reason: 'it sets NODE_OPTIONS only if that is unset. Set the variable outside it' };
  }
  const stub = copiedStub() ?? (isNode ? packagedStub() : undefined);
  return stub ? { stub } : { reason: 'there is no temporary folder that can safely hold our preload' };
}
