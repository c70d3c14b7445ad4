// A drawn service with source text: long lists, a deep stack, Node's own code, a package and a second process.
import { drawStream, fileOf } from '../../support/drawn';
import { writePage } from './session';

const STEPS = 120;
const SOURCES = {
  '/srv/app.js': [
    'function handle(body) {',
    '  check(body);',
    '  render(body); send(body);',
    "  readFileSync('page.html');",
    '  JSON.parse(body);',
    '  items.forEach(() => tidy());',
    '  descend(); // to the bottom',
    '}',
  ].join('\n'),
  '/srv/steps.js': Array.from({ length: STEPS }, (_, step) => `helper(${step});`).join('\n'),
};

const inApp = (line: number, column = 3) => `handle:${line}:${column}@/srv/app.js`;

/** `render` and `send` share the hottest line of `handle`, though `JSON.parse` is its largest call. */
const DRAWING = [
  `${inApp(3)} > render:1 x2000`,
  `${inApp(3, 17)} > send:1@/srv/node_modules/web/index.js x1800`,
  `${inApp(5, 8)} > native/JsonParse x2500 native`,
  `${inApp(5, 8)} > gc/scavenge x300 gc`,
  `${inApp(4)} > readFileSync:1@node:fs > tryRead:2@node:fs x1200`,
  `${inApp(6, 9)} > :6:23@/srv/app.js x200`,
  `${inApp(7)} > ${'descend:1 > '.repeat(80)}bottom:1 x12`,
  `timer:1@node:timers > ${inApp(2)} x20`,
  `${inApp(2)} x60`,
  ...Array.from(
    { length: STEPS },
    (_, step) => `step${step}:${step + 1}@/srv/steps.js > helper:1 x${2 + ((STEPS - step) >> 3)}`,
  ),
].join('\n');

let written: Promise<string> | undefined;

export function storePage(): Promise<string> {
  const server = drawStream(DRAWING, { main: '/srv/app.js' }, SOURCES);
  const child = drawStream('resize:1 x1500', { pid: 11, parentPid: 10, main: '/srv/resize.js' });
  return (written ??= writePage('store.html', { 'store.prof': fileOf(server, child) }));
}
