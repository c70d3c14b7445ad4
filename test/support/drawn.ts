// Profiles drawn as text, one stack a line: `main:3 > parse:9:5 > builtin/JsonParse x12 native blocked`.
import { profileDataOf } from '../../src/formats/read/merger';
import { openBytes } from '../../src/formats/read/files';
import type { ProfileData } from '../../src/profile/model';
import { FunctionKind, Precision, SampleKind, ThreadState } from '../../src/profile/records';
import { fileHeader } from '../../src/wire/file-header';
import { StreamWriter } from '../../src/wire/stream-writer';

export function describeStream(changes: object = {}): string {
  const usual = { engine: 'native', rate: 1000, clock: 'wall', sources: true, pid: 10, threadId: 0 };
  return JSON.stringify({ ...usual, startedAt: 1_700_000_000_000, cwd: '/srv', ...changes });
}

/** `letter` is a hexadecimal digit. */
export const drawnTraceId = (letter: string) => letter.repeat(30).padStart(32, '0');
/** The bytes of the ids of a span such as `a1`. */
export const drawnIds = (span: string) =>
  Buffer.from(drawnTraceId(span[0]) + span.slice(1).padStart(16, '0'), 'hex');

/** The id in a stream of what this text draws. */
type IdOf = (text: string) => number;

function once<Value>(make: (key: string) => Value): (key: string) => Value {
  const made = new Map<string, Value>();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key)!;
}

/**
 * A frame is `[await ]name[:line[:column]][@file]`, or `kind/name` if it is not JavaScript. Without a file it is
 * in /srv/NAME.js; without a line it has no position. A line may leave the stack out: `- x5 idle`. It may start with
 * `^ ` for a new turn of the event loop, and end in labels: `{route=/a,tenant=b}`. Among them, `@a1=GET` is
 * span 1 of trace a, named GET. The name `(4)` is an anonymous
 * function that starts on line 4, and an empty name is a file's top level.
 */
export function drawSamples(
  drawing: string,
  description: object,
  sources: Readonly<Record<string, string>> = {},
): { writer: StreamWriter; endMicros: number; stackOf: IdOf; labelSetOf: IdOf } {
  const writer = new StreamWriter(describeStream(description));
  const script = once((name) => {
    const id = writer.script({ name });
    if (Object.hasOwn(sources, name)) writer.source(id, sources[name]);
    return id;
  });
  const fn = once((key) => {
    const [name, file] = JSON.parse(key) as string[];
    const anonymousAt = /^\((\d+)\)$/.exec(name)?.[1];
    const start = anonymousAt ? { line: Number(anonymousAt), column: 2 } : { line: 1, column: 1 };
    return writer.function({ name: anonymousAt ? '' : name, script: script(file), start });
  });
  const frame = once((text) => {
    const native = /^(builtin|native|regexp|wasm|gc|omitted|unreadable)\/(.*)$/.exec(text);
    if (native) {
      const kind = FunctionKind[native[1] as keyof typeof FunctionKind];
      return writer.frame({
        function: writer.function({ kind, name: native[2] }),
        precision: Precision.none,
      });
    }
    const [, awaiting, name, line, column = '1', file = `/srv/${name}.js`] =
      /^(await )?([^:@]*)(?::(\d+))?(?::(\d+))?(?:@(.*))?$/.exec(text)!;
    return writer.frame({
      function: fn(JSON.stringify([name, file])),
      precision: line ? Precision.exact : Precision.none,
      position: line ? { line: Number(line), column: Number(column) } : undefined,
      awaiting: Boolean(awaiting),
    });
  });
  const labelSet = once((text) => {
    const pairs = text.split(',').map((pair) => pair.split('=') as [string, string]);
    const labels = pairs.filter(([key]) => !key.startsWith('@'));
    const set = labels.length > 0 ? writer.labels(labels) : 0;
    const span = pairs.find(([key]) => key.startsWith('@'));
    return span ? writer.span(set, span[1], drawnIds(span[0].slice(1))) : set;
  });
  const stackOf = (frames: string) =>
    frames === '-' ? 0 : frames.split(' > ').reduce((parent, text) => writer.stack(parent, frame(text)), 0);
  const gapMicros = 1e6 / ((description as { rate?: number }).rate ?? 1000);
  let timeMicros = 0;
  for (const line of drawing.split('\n').filter((text) => text.trim() !== '')) {
    const [, turn, frames, weight, kind = 'javascript', state = 'user', labels] =
      /^(\^ )?(.*) x(\d+)(?: (\w+))?(?: (\w+))?(?: \{(.*)\})?$/.exec(line.trim())!;
    writer.sample({
      kind: SampleKind[kind as keyof typeof SampleKind],
      state: ThreadState[state as keyof typeof ThreadState],
      stack: stackOf(frames),
      weight: Number(weight),
      timeMicros,
      newTurn: Boolean(turn),
      labelSet: labels ? labelSet(labels) : 0,
    });
    timeMicros += gapMicros * Number(weight);
  }
  return { writer, endMicros: timeMicros, stackOf, labelSetOf: labelSet };
}

/** `sources` has the text of files, by path. */
export function drawStream(
  drawing: string,
  description: object = {},
  sources?: Record<string, string>,
): StreamWriter {
  const { writer, endMicros } = drawSamples(drawing, description, sources);
  writer.end(endMicros);
  return writer;
}

export function fileOf(...parts: (StreamWriter | Uint8Array)[]): Buffer {
  return Buffer.concat([
    fileHeader(),
    ...parts.map((part) => (part instanceof StreamWriter ? part.flush() : part)),
  ]);
}

export function read(bytes: Buffer): ProfileData {
  return profileDataOf(openBytes(bytes, '"test.prof"'));
}

export function draw(drawing: string, description?: object): ProfileData {
  return read(fileOf(drawStream(drawing, description)));
}
