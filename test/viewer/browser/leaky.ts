// A drawn service that leaks at one call, with source text, labels and a type whose name would break a careless page.
import { forever, type Heap, simulateStream } from '../../analysis/memory/simulated-heap';
import { fileOf } from '../../support/drawn';
import hostile from '../programs/hostile.json';
import { writePage } from './session';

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

function heapOf(leakedPerSecond: number, description: object): Heap {
  const garbage = stackOf('burn:9:3', 'price:12:15');
  return {
    seconds: 2,
    sources: [
      {
        stack: stackOf('burn:8:13'),
        bytesPerSecond: leakedPerSecond,
        life: forever,
        type: hostile.name,
        labels: 'tenant=a',
      },
      { stack: garbage, bytesPerSecond: 40e6, type: '(string)', labels: 'tenant=a' },
      { stack: garbage, bytesPerSecond: 60e6, type: '(string)', labels: 'tenant=b' },
    ],
    fullCollections: [0.5, 0.85, 2],
    description,
    texts: { '/srv/shop.js': SOURCE },
  };
}

export const leakyStream = (description: object = {}, leakedPerSecond = 30e6) =>
  simulateStream(heapOf(leakedPerSecond, description), 1);

let written: Promise<string> | undefined;

/** It opens on the retained bytes. Its diff is against `healthy.prof`, which has no leak. */
export function leakyPage(): Promise<string> {
  const files = { 'leaky.prof': fileOf(leakyStream()), 'healthy.prof': fileOf(leakyStream({}, 0)) };
  return (written ??= writePage('leaky.html', files, '--before', 'healthy.prof', '--metric', 'retained'));
}
