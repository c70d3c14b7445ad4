// What `startSampling` and `sampleBenchmark` use to record one thread into memory. The build joins this file and its
// imports into one: see scripts/join-modules.mjs.
/* eslint-disable @typescript-eslint/no-require-imports -- Sampling loads nothing that it does not need. */
import { causeOf, codeOf } from '../base/messages';
import type { Recording } from '../sampling/engine';
import { type Settings, settingsFromOptions } from '../sampling/options';
import { describeStream, sayOnce, startRecording } from '../sampling/recorder';
import { followSpansIfAsked } from './follow-spans';

export { asOwnTime } from '../sampling/own-time';
export { atDeadline, deadlineOf } from '../sampling/time-limit';

/** A recording with no samples. Its stream gives `cause` as the reason. */
function emptyRecording(settings: Settings, cause: string): Recording {
  const chunks = () => {
    const { StreamWriter } = require('../wire/stream-writer') as typeof import('../wire/stream-writer');
    const writer = new StreamWriter(describeStream(settings, 'inspector', cause));
    writer.notice(0, 'Nothing was sampled.');
    writer.end(0);
    return writer.flush();
  };
  return { snapshot: chunks, stop: chunks };
}

/** Records into memory. If no engine can run, it warns once and gives an empty recording, so that the host runs on. */
export function recordInMemory(options: unknown, onLastCapture?: () => void): Recording {
  const settings = settingsFromOptions(options);
  try {
    const onCapture = (_name: string, _millis: number, isLast: boolean) => void (isLast && onLastCapture?.());
    const start = () => {
      const recording = startRecording({ ...settings, onCapture, engine: process.env.PROFILER_ENGINE });
      followSpansIfAsked(settings);
      return recording;
    };
    if (!settings.counts) return start();
    const { withCounts } = require('./with-counts') as typeof import('./with-counts');
    return withCounts(
      { description: describeStream(settings, 'inspector'), sources: settings.sources },
      start,
    );
  } catch (error) {
    if (codeOf(error) !== 'ERR_PROFILER_NO_ENGINE') throw error;
    sayOnce(`${causeOf(error)}. Profiles will be empty.`);
    return emptyRecording(settings, causeOf(error));
  }
}
