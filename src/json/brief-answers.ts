// `--brief` for `calls`, `stalls` and `samples`.
import { firstRows } from '../base/cut-lists';
import { ask, type OptionsOf } from '../query/questions';
import type { Reader } from '../query/reader';
import { firstBy } from './bounded';
import { briefStallSummary, briefWaiting, pick, PLACE } from './brief-parts';
import type {
  BriefCalls,
  BriefCallsJson,
  BriefSamples,
  BriefSamplesJson,
  BriefStalls,
  BriefStallsJson,
} from './brief-types';
import { fitted, MOST_BRIEF_ENTRIES } from './fitting';

export function briefCallsJson(reader: Reader, options: OptionsOf<'calls'>): BriefCallsJson {
  const calls = ask(reader, 'calls', { ...options, top: MOST_BRIEF_ENTRIES });
  const names = firstRows(calls.names, MOST_BRIEF_ENTRIES, (named) => ({
    ...pick(
      named,
      'name',
      'count',
      'open',
      'totalMs',
      'meanMs',
      'longestMs',
      'quantiles',
      'outliers',
      'slowRange',
    ),
    waiting: named.waiting && briefWaiting(named.waiting),
  }));
  return fitted<BriefCalls>({ notices: calls.notices, names }, options.top);
}

export function briefStallsJson(reader: Reader, options: OptionsOf<'stalls'>): BriefStallsJson {
  const whole = ask(reader, 'stalls', { ...options, top: MOST_BRIEF_ENTRIES });
  const stalls = firstRows(whole.stalls, MOST_BRIEF_ENTRIES, (stall) => ({
    ...pick(stall, 'startedAt', 'ms', 'atMostMs', 'pid', 'threadId', 'startUp', 'ongoing'),
    sites: firstRows(stall.sites, 1, (site) => pick(site, ...PLACE, 'fraction')),
  }));
  return fitted<BriefStalls>(
    { ...pick(whole, 'notices', 'recordedMs'), ...briefStallSummary(whole), stalls },
    options.top,
  );
}

export function briefSamplesJson(
  reader: Reader,
  options: OptionsOf<'randomSamples'>,
  top?: number,
): BriefSamplesJson {
  const whole = ask(reader, 'randomSamples', options);
  const samples = firstRows(whole.samples, MOST_BRIEF_ENTRIES, (sample) => {
    const nodeLast = sample.frames.map((frame) => Number(frame.package === 'node:'));
    const frames = firstBy(sample.frames, MOST_BRIEF_ENTRIES, nodeLast);
    return {
      ...pick(sample, 'kind', 'state', 'type', 'size'),
      frames: firstRows(frames, MOST_BRIEF_ENTRIES, (frame) => pick(frame, ...PLACE, 'seenIn')),
    };
  });
  return fitted<BriefSamples>({ notices: whole.notices, samples }, top);
}
