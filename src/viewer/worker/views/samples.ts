import type { RawSample, SampledFrame } from '../../../analysis/views/random-samples';
import { originOf } from '../../../html/activity';
import { samplesInOrder } from '../../../query/follow-ups';
import { pageWithin } from '../../state';
import type { Asking } from '../asking';
import { namedRow } from '../named-row';
import { Rows } from '../rows';

const PAGE_SIZE = 20;
const FRAMES_AT_A_TIME = 100;

const isInNode = (frame: SampledFrame) => frame.package === 'node:';

/** Direct recursion takes one line. */
function withRepeats(
  frames: readonly SampledFrame[],
  rows: Rows,
): { frame: SampledFrame; repeats: number }[] {
  const lines: { frame: SampledFrame; repeats: number }[] = [];
  for (const frame of frames) {
    const last = lines.at(-1);
    if (last && rows.keyOf(last.frame) === rows.keyOf(frame) && last.frame.awaiting === frame.awaiting)
      last.repeats++;
    else lines.push({ frame, repeats: 1 });
  }
  return lines;
}

function stackOf(asking: Asking, { frames, ...sample }: RawSample) {
  const rows = Rows.of(asking.scope.data, 'site');
  const outsideNode = frames.filter((frame) => !isInNode(frame));
  const showsAll = asking.state.nodeFrames || !outsideNode.some(({ kind }) => kind === 'javascript');
  const lines = asking.listed(
    'frames',
    FRAMES_AT_A_TIME,
    withRepeats(showsAll ? frames : outsideNode, rows),
    (line) => ({
      ...line,
      row: namedRow(asking, rows, line.frame),
    }),
  );
  return { sample, lines };
}

/** Null if there is no sample. */
export function samplesView(asking: Asking) {
  const { scope, state } = asking;
  const total = Math.floor(scope.status.overview.samples);
  const pages = Math.ceil(total / PAGE_SIZE);
  const page = pageWithin(state.page ?? 1, pages, state.ordered);
  const first = (page - 1) * PAGE_SIZE;
  const samples = state.ordered
    ? scope.results.get(`samples from ${first}`, () => samplesInOrder(scope.samples, first, PAGE_SIZE))
    : scope.ask('randomSamples', { count: PAGE_SIZE, seed: page }).samples;
  if (samples.length === 0) return null;
  const chosen = samples.at(state.sample ?? 0) ?? samples[0];
  const { streams } = scope.data;
  return {
    total,
    pages,
    page,
    pageSize: PAGE_SIZE,
    first,
    startsApart: streams.some(({ startedAt, series }) => !series && startedAt > originOf(streams)),
    samples: samples.map((sample) => ({
      time: sample.time,
      frame: sample.frames.find((one) => one.kind === 'javascript' && !isInNode(one)) ?? sample.frames.at(0),
      isChosen: sample === chosen,
    })),
    stack: stackOf(asking, chosen),
  };
}
