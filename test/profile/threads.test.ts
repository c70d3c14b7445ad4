import { expect, test } from 'vitest';
import type { StreamDescription } from '../../src/profile/model';
import { processKey } from '../../src/profile/threads';

const countProcesses = (...streams: Partial<StreamDescription>[]) =>
  new Set(streams.map((stream) => processKey({ pid: 1, ...stream } as StreamDescription))).size;

test('the first processes of two containers are two processes', () => {
  expect(countProcesses({ run: 'a' }, { run: 'b' })).toBe(2);
  expect(countProcesses({ run: 'a', host: 'x' }, { run: 'a', host: 'y' })).toBe(2);
  expect(countProcesses({ run: 'a', host: 'x', series: 's' }, { run: 'b', host: 'x', series: 't' })).toBe(2);
});

test('the threads of a run, and two attaches to one process, are one process', () => {
  expect(countProcesses({ run: 'a', threadId: 0 }, { run: 'a', threadId: 1 })).toBe(1);
  expect(countProcesses({ run: 'a', host: 'x' }, { run: 'b', host: 'x' })).toBe(1);
});
