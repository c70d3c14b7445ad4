// Lays the doctor's findings out for a terminal.
import type { Terminal } from '../report/terminal';
import type { Check, Diagnosis, Status } from './check';

const TITLES: Record<Check['name'], string> = {
  node: 'Node',
  variables: 'Variables',
  engine: 'Engine',
  timing: 'Timing',
  recording: 'Recording',
  'known-answer': 'Known answer',
  memory: 'Memory',
  continuous: 'Continuous',
  attach: 'Attach',
};

const CONCLUSIONS: Record<Status, string> = {
  ok: 'Everything works here.',
  limited: 'Profiling works here, with the limits above.',
  failed: 'Profiling does not work properly here.',
};

const STATUS_WIDTH = 9;
const TITLE_WIDTH = 14;
const INDENT = STATUS_WIDTH + TITLE_WIDTH;

function linesOf({ name, status, message, fix }: Check, terminal: Terminal): string[] {
  const word = status.padEnd(STATUS_WIDTH);
  const head = (status === 'ok' ? word : terminal.paint('yellow', word)) + TITLES[name].padEnd(TITLE_WIDTH);
  return [message, ...(fix ? [`Fix: ${fix}`] : [])]
    .flatMap((text) => terminal.wrap(text, INDENT))
    .map((line, index) => (index === 0 ? head : ' '.repeat(INDENT)) + line);
}

export function diagnosisText(diagnosis: Diagnosis, version: string, terminal: Terminal): string {
  const { node, platform, arch, checks, status } = diagnosis;
  return [
    `profiler ${version} on Node ${node}, ${platform}-${arch}\n`,
    ...checks.flatMap((check) => linesOf(check, terminal)),
    `\n${terminal.paint('bold', CONCLUSIONS[status])}\n`,
  ].join('\n');
}
