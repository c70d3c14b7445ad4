// The two sides of a diff, and the runs in each.
import type { ProfileData, Stream } from '../../profile/model';
import { coveredMillis, hull, stretchOf } from '../../profile/stretch';
import { type Filter, inWindow } from '../select/filter';

/** The streams of one execution of a program or benchmark. */
export interface RunInput {
  readonly data: ProfileData;
  readonly streams: readonly Stream[];
}

export interface Sides<Value> {
  readonly before: Value;
  readonly after: Value;
}

export function mapSides<From, To>(
  { before, after }: Sides<From>,
  convert: (value: From, side: keyof Sides<From>) => To,
): Sides<To> {
  return { before: convert(before, 'before'), after: convert(after, 'after') };
}

/** Groups streams into runs. All the streams that name no run form one run together. */
export function runsIn(data: ProfileData, streams = data.streams): RunInput[] {
  return [...new Set(streams.map(({ run }) => run))].map((run) => ({
    data,
    streams: streams.filter((stream) => stream.run === run),
  }));
}

/** The run as a profile of its own, so that `--from 2` means two seconds into this run. */
export function profileOfRun({ data, streams }: RunInput): ProfileData {
  const { from, to } = hull(streams.map(stretchOf));
  return { ...data, streams, covers: { from: Math.max(from, data.range?.from ?? from), to } };
}

/** For how long any of the run's threads was recorded, within the filter's range. */
export function secondsOf(run: RunInput, { from, to }: Filter): number {
  return coveredMillis(inWindow(profileOfRun(run), { from, to }).streams.map(stretchOf)) / 1000;
}

/** Whether any run is a rotating recording. Such a run does no fixed amount of work: it lasts until the next deploy. */
export function isRotating({ before, after }: Sides<readonly RunInput[]>): boolean {
  return [...before, ...after].some(({ streams }) => streams.some(({ series }) => series !== undefined));
}
