// Finds how a run differs from the plain one, once what varies between two plain runs has been masked.

/** Rules for every program, which adds its own under the same keys. */
const COMMON = {
  masks: [
    [/stderr$/, /^\(node:\d+\)/gm, '(node:PID)'],
    [/stdout$|stderr$/, /127\.0\.0\.1:\d+/g, '127.0.0.1:PORT'],
  ],
  /** Files whose names vary, or that are not always written. Node's code cache has a file for each module loaded. */
  unstableFiles: [/^tmp\/node-compile-cache\//],
};

const EXCERPT_CHARACTERS = 200;
const EXCERPT_LINES = 4;

export const isUnstableFile = (program, path) =>
  [...COMMON.unstableFiles, ...(program.unstableFiles ?? [])].some((pattern) => pattern.test(path));

/** All that a trial observed and wrote, by name, in the form in which it is compared. */
export function comparable(program, observed, files) {
  const masks = [...COMMON.masks, ...(program.masks ?? [])];
  const written = files.map(({ path, mode, content }) => [`file ${path}`, content, `mode ${mode}\n`]);
  return new Map(
    [...observed, ...written].map(([name, text, heading = '']) => [
      name,
      heading +
        masks.reduce((left, [names, ...rule]) => (names.test(name) ? left.replace(...rule) : left), text),
    ]),
  );
}

function excerpt(text, at) {
  if (text === undefined) return '(absent)';
  const lineStart = at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
  const from = Math.max(lineStart, at - EXCERPT_CHARACTERS / 4);
  const lines = text.slice(from).split('\n').filter(Boolean).slice(0, EXCERPT_LINES);
  return (
    lines.map((line) => line.slice(0, EXCERPT_CHARACTERS).replace(/\p{Cc}/gu, '·')).join('\n         ') ||
    '(no more)'
  );
}

/** A message for each name whose text differs, which shows both from the place where they part. */
export function differences(plain, other) {
  return [...new Set([...plain.keys(), ...other.keys()])]
    .filter((name) => plain.get(name) !== other.get(name))
    .map((name) => {
      const [expected, got] = [plain.get(name), other.get(name)];
      let at = 0;
      while (expected?.[at] === got?.[at] && at < expected?.length) at++;
      return `${name} differs\n  plain: ${excerpt(expected, at)}\n  got:   ${excerpt(got, at)}`;
    });
}
