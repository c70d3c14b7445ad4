// The commands whose output is kept in expected/, by the name of its file. They run in fixtures/.

const FORMAT_1 = '../../formats/fixtures';

/** Each command as text, and as JSON. */
const bothWays = (...commands: string[]) => commands.flatMap((command) => [command, `${command} --json`]);

export const GOLDEN_COMMANDS: Record<string, string[]> = {
  report: [
    ...bothWays('report before.prof --top 4', 'report before.prof --split thread --top 1'),
    'report before.prof',
    'report before.prof --markdown',
    'report before.prof --node-frames --clock cpu',
  ],
  views: [
    ...bothWays(
      'report before.prof --top 3 --by function --sort self --parents 1',
      'report before.prof --top 2 --by label',
      'report before.prof --top 2 --callers burn --callees rebuild',
      'report before.prof --top 3 --tree bottom-up --min 5',
      'report counts.prof --top 3 --by site',
      'samples before.prof -n 3 --seed 1',
    ),
    'report before.prof --by label:absent',
    'report before.prof --by package --markdown',
  ],
  filters: [
    ...bothWays('report before.prof --top 2 --label route=/order --from 0.5 --to 1.2 --thread 0'),
    'report before.prof --focus rebuild --hide burn',
    'report before.prof --kind native,gc',
    'report before.prof --label route=/absent',
    'report before.prof --pid 1',
  ],
  'slow-calls': [
    ...bothWays(
      'report before.prof --top 2 --call order --duration 50ms..',
      'report before.prof --top 2 --call report --duration 100ms..',
      'report before.prof --top 2 --duration 50ms..',
      'report until.prof --top 2',
    ),
    'report before.prof --call health --duration 50ms..',
  ],
  calls: [
    ...bothWays('calls before.prof --top 1', 'stalls before.prof --top 2'),
    'calls before.prof after.prof --call order --scale log --markdown',
    'stalls before.prof --over 100ms --markdown',
  ],
  diff: [
    ...bothWays('diff before.prof after.prof --focus price --thread 0'),
    'diff before.prof after.prof',
    'diff before.prof after.prof --units 1:2 --markdown',
  ],
  brief: [
    'report before.prof --json --brief',
    'report before.prof --brief --duration 50ms..',
    'calls before.prof --brief --top 1',
    'stalls before.prof --brief --top 2',
    'samples before.prof --brief --top 2 --seed 1',
    'diff before.prof after.prof --brief',
  ],
  exports: ['export before.prof --format folded --label route=/order --from 0.5 --to 0.8'],
  'format-1': [
    ...bothWays(`report ${FORMAT_1}/format-1.prof --top 4`, `stalls ${FORMAT_1}/format-1-rotated`),
    `report ${FORMAT_1}/format-1-rotated`,
    `report ${FORMAT_1}/format-1-calls.prof`,
    `calls ${FORMAT_1}/format-1-calls.prof`,
  ],
};
