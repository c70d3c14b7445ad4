import { expect, test } from 'vitest';
import type { Stream } from '../../src/profile/model';
import { untilCommand } from '../../src/viewer/worker/until-command';
import { durationsOf, withDurations } from '../support/drawn-calls';

const SLOW = { lowMicros: 50_000, highMicros: Infinity };
const tracking = (stream: Partial<Stream>) => ({ ...stream, durations: [durationsOf('job', [1])] });
const other = (stream: Partial<Stream>) => ({ ...stream, durations: [] });

test('the command runs the program that started the worker of the call, and says what it lacks', () => {
  const data = withDurations(
    tracking({ pid: 11, parentPid: 10, threadId: 1, main: '/srv/worker.js' }),
    other({ pid: 11, parentPid: 10, main: '/srv/child.js' }),
    other({ pid: 10, parentPid: 1, main: '/srv/svc.js' }),
  );
  expect(untilCommand(data, 'job', SLOW)).toEqual({
    text: "npx --no -- profiler run --until 'job>50ms' svc.js",
    advice: expect.stringMatching(/^Run it in \/srv\. Add any arguments/),
  });
});

test('with no script known, it says that its own is a placeholder', () => {
  const { text, advice } = untilCommand(withDurations(tracking({})), 'job', SLOW);
  expect([text, advice]).toEqual([
    expect.stringMatching(/ app\.js$/),
    expect.stringContaining('in place of app.js'),
  ]);
});
