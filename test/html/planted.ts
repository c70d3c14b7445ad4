// Profiles of written-out scripts, and a program with secrets away from the lines that it spends its time on.
import { Precision, SampleKind } from '../../src/profile/records';
import { StreamWriter } from '../../src/wire/stream-writer';
import { describeStream } from '../support/drawn';

/**
 * A `§` in a script is taken out, and stands for samples at its place, one site after another in time.
 * `function NAME(` starts the function of the sites after it.
 */
export function sampledScripts(scripts: Record<string, string>, description: object = {}): StreamWriter {
  const writer = new StreamWriter(describeStream(description));
  let timeMicros = 0;
  for (const [name, marked] of Object.entries(scripts)) {
    const script = writer.script({ name });
    writer.source(script, marked.replaceAll('§', ''));
    let before = '';
    for (const part of marked.split('§').slice(0, -1)) {
      before += part;
      const head = [...before.matchAll(/function (\w+)\(/g)].at(-1);
      const start = { offset: head ? head.index + head[0].length - 1 : 0 };
      const frame = writer.frame({
        function: writer.function({ name: head?.[1] ?? '', script, start }),
        precision: Precision.exact,
        position: { offset: before.length },
      });
      writer.sample({ kind: SampleKind.javascript, timeMicros, stack: writer.stack(0, frame), weight: 100 });
      timeMicros += 100_000;
    }
  }
  writer.end(timeMicros);
  return writer;
}

// Code that runs may be sampled by chance, so the secrets are in comments or in functions that never run.
const ROOM = '//\n'.repeat(4);
const FILLER = `/*${'-'.repeat(150)}*/`;
const secret = (name: string) => `\n${ROOM}// SECRET_${name}\n${ROOM}`;
const busy = (name: string) => `globalThis.spin('SHOWN_${name}');`;

const ORIGINAL = `${secret('original')}${busy('original')}${secret('original_end')}`;
const MAP = {
  version: 3,
  sources: ['original.ts', 'unused.ts'],
  sourcesContent: [ORIGINAL, 'SECRET_unused_original'],
  names: [],
  // The first line is the original's eleventh.
  mappings: 'AAUA',
};

export const PLANTED_PROGRAM = {
  'app.js': `globalThis.spin = (_, work = () => 0) => { for (const end = Date.now() + 80; Date.now() < end; ) work(); };
    ${secret('file')}
    ${busy('file')} // SHOWN_same_line
    // SHOWN_next_line
    ${secret('between')}
    globalThis.spin({${secret('argument')}});
    for (const name of ['./minified.js', './mapped.js']) require(name);
    const text = (name) => require('node:fs').readFileSync(name, 'utf8');
    (0, eval)(text('eval.txt'));
    new Function(text('function.txt'))();
    require('node:vm').runInThisContext(text('vm.txt'), { filename: 'placed.js', lineOffset: 5 });
    const [letters, made] = ['a'.repeat(200_000), new RegExp(text('pattern.txt'))];
    spin(0, () => made.test(letters));
    spin(0, () => /[a-c]SHOWN_literal|[a-c]{3}\\d/.test(letters));`,
  'minified.js': `${FILLER}/* SECRET_left */${FILLER}${busy('minified')}${FILLER}/* SECRET_right */${FILLER}
    /* SECRET_long_neighbour */${FILLER}${FILLER}`,
  'mapped.js': `${busy('original')}\n//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(MAP))}`,
  'eval.txt': `${secret('eval')}${busy('eval')}`,
  'function.txt': `${secret('function')}${busy('function')}${secret('function_end')}`,
  'vm.txt': `${busy('vm')}${secret('vm')}`,
  'pattern.txt': '[a-c]{3}\\d|SECRET_pattern',
};
