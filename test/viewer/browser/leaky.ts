// A drawn service that leaks at one call, with source text, labels, and a type and a holder whose names would break a careless page.
import { STEP_KINDS } from '../../../src/profile/memory';
import { RecordType } from '../../../src/profile/records';
import { ByteWriter } from '../../../src/wire/byte-writer';
import { forever, type Heap, simulateStream } from '../../analysis/memory/simulated-heap';
import { fileOf } from '../../support/drawn';
import hostile from '../programs/hostile.json';
import { writePage } from './session';

const SECONDS = 2;
const MOST_ALLOCATIONS = 1200;
const SOURCE = [
  'function serve(order) {',
  '  handle(order);',
  '}',
  'function handle(order) {',
  '  burn(order);',
  '}',
  'function burn(order) {',
  '  kept.push(new Receipt(order));',
  '  price(order);',
  '}',
  'function price(order) {',
  '  return JSON.stringify(order);',
  '}',
].join('\n');

const stackOf = (...frames: string[]) =>
  ['serve:2:3', 'handle:5:3', ...frames].map((frame) => `${frame}@/srv/shop.js`).join(' > ');

function heapOf(leakedPerSecond: number, description: object, leakLabels: string): Heap {
  const garbage = stackOf('burn:9:3', 'price:12:15');
  return {
    seconds: SECONDS,
    sources: [
      {
        stack: stackOf('burn:8:13'),
        bytesPerSecond: leakedPerSecond,
        life: forever,
        type: hostile.name,
        labels: leakLabels,
      },
      { stack: garbage, bytesPerSecond: 40e6, type: '(string)', labels: 'tenant=a' },
      { stack: garbage, bytesPerSecond: 60e6, type: '(string)', labels: 'tenant=b' },
    ],
    fullCollections: [0.5, 0.85, SECONDS],
    description,
    texts: { '/srv/shop.js': SOURCE },
  };
}

/** One variable with a hostile name holds every allocation. */
function holdersRecord(): Uint8Array {
  const body = new ByteWriter().uint(1).text(`held ${hostile.name}`).uint(1);
  for (const field of [0, STEP_KINDS.indexOf('variable'), 1, 0, 0, 0, 0]) body.uint(field);
  for (let allocation = 0; allocation < MOST_ALLOCATIONS; allocation++) body.uint(1).uint(1);
  return body.take();
}

export function leakyStream(description: object = {}, leakedPerSecond = 30e6, leakLabels = 'tenant=a') {
  // It is left open, so that the holders come before its end.
  const writer = simulateStream({ ...heapOf(leakedPerSecond, description, leakLabels), isKilled: true }, 1);
  writer.copy(RecordType.holders, holdersRecord());
  writer.end(1e6 * SECONDS);
  return writer;
}

let written: Promise<string> | undefined;

/** It opens on the retained bytes. Its diff is against `healthy.prof`, which has no leak. */
export function leakyPage(): Promise<string> {
  const files = { 'leaky.prof': fileOf(leakyStream()), 'healthy.prof': fileOf(leakyStream({}, 0)) };
  return (written ??= writePage('leaky.html', files, '--before', 'healthy.prof', '--metric', 'retained'));
}
