import { type Command, Option } from 'commander';
import { optionError } from '../base/options';
import { printable } from '../base/printable';
import { beginProgress, endProgress } from './progress-line';

interface PushFlags {
  readonly url?: string;
  readonly service?: string;
  readonly addLabel?: string[];
  readonly watch?: boolean;
  readonly status?: boolean;
}

const say = (message: string) => void process.stderr.write(`profiler: ${printable(message)}\n`);

/** An address may hold a password or a token. Setting the title overwrites the arguments that `ps` shows. */
export function hideSecretsIn(url: string | undefined, title: string): void {
  if (url && /[@?]/.test(url)) process.title = title;
}

async function push(path: string, { url, service, addLabel, watch, status }: PushFlags): Promise<void> {
  hideSecretsIn(url, 'profiler push');
  // Loaded here, so that the other commands start without them.
  const { pushFromVariables } = await import('../modes/pushing/settings.js');
  const { pushAndWatch, pushOnce, statusLines } = await import('../push/command.js');
  if (status) return statusLines(path).forEach((line) => console.log(printable(line)));
  const settings = pushFromVariables(process.env, {
    url: ['--url', url],
    service: ['--service', service],
    labels: ['--add-label', addLabel?.join()],
  });
  if (!settings) {
    throw optionError("Give Pyroscope's address with --url or PROFILER_PUSH_URL. There is no default.");
  }
  if (!watch) beginProgress();
  const { summary, trouble, isComplete } = await (watch
    ? pushAndWatch(path, settings, say)
    : pushOnce(path, settings));
  endProgress();
  console.log(summary);
  if (trouble !== '') say(trouble);
  if (!isComplete) process.exitCode = 1;
}

export function addPushCommand(program: Command): void {
  program
    .command('push')
    .description('send profiles to Grafana Pyroscope')
    .argument('<path>', 'a folder of rotated profiles, or one profile')
    .option('--url <url>', "Pyroscope's address (default: PROFILER_PUSH_URL)")
    .option('--service <name>', "the service's name (default: from the program's package.json)")
    .option(
      '--add-label <key=value>',
      'a label for all that is sent; may be repeated',
      (pair: string, pairs: string[] = []) => [...pairs, pair],
    )
    .option('--watch', 'go on sending files as they are finished, until stopped')
    .addOption(
      new Option('--status', 'send nothing, and show what was sent and lost so far').conflicts('watch'),
    )
    .addHelpText(
      'after',
      '\nCredentials come from PROFILER_PUSH_TOKEN, or PROFILER_PUSH_USER and PROFILER_PUSH_PASSWORD,\nand the tenant from PROFILER_PUSH_TENANT.',
    )
    .action(push);
}
