import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test, vi } from 'vitest';
import type * as Source from '../../src/mcp/answer-thread';
import { projectRoot } from '../support/paths';

// A worker cannot run TypeScript, so this is the built module.
const { AnswerThread } = createRequire(projectRoot)(
  join(projectRoot, 'dist/mcp/answer-thread.js'),
) as typeof Source;

const MINUTE = 60_000;

test('the thread that holds the profiles ends five minutes after the last call, and the next call gets another', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const terminate = vi.spyOn(Worker.prototype, 'terminate');
  onTestFinished(() => {
    vi.runAllTimers();
    vi.useRealTimers();
    terminate.mockRestore();
  });
  const thread = new AnswerThread();
  const given = { paths: [join(projectRoot, 'test/golden/fixtures/before.prof')] };
  const call = () => thread.answer({ name: 'stalls', given }, new AbortController().signal);

  const first = await call();
  expect(first.isError).toBe(false);
  vi.advanceTimersByTime(4 * MINUTE);
  await call();
  vi.advanceTimersByTime(4 * MINUTE);
  expect(terminate).not.toHaveBeenCalled();
  vi.advanceTimersByTime(MINUTE);
  expect(terminate).toHaveBeenCalledOnce();
  expect(await call()).toEqual(first);
});
