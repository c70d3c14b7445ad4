// A stand-in server, rotated files that are drawn as text, and the totals of both.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TestContext } from 'vitest';
import {
  type SeenRequest,
  StandIn,
  type StandInOptions,
  type StoredProfile,
} from '../../scripts/lib/pyroscope-stand-in.mjs';
import { loadProfileData } from '../../src/formats/load';
import { recordsOf } from '../../src/formats/read/byte-reader';
import { splitChunks } from '../../src/formats/read/chunks';
import type { Clock } from '../../src/profile/model';
import { BUSY_KINDS, ThreadState } from '../../src/profile/records';
import { encodeChunk } from '../../src/wire/chunk';
import { drawStream, fileOf } from '../support/drawn';
import { type Files, makeFolder, removeFolder } from '../support/folders';

type Context = Pick<TestContext, 'onTestFinished'>;

export const TYPES = {
  wall: 'wall:wall:nanoseconds:wall:nanoseconds',
  cpu: 'process_cpu:cpu:nanoseconds:cpu:nanoseconds',
};

/** 100 samples of busy time, 70 of them on a CPU. */
export const WORK = `
  main:3:5 > parse:2:9 x40 {route=/a}
  - x500 idle
  main:3:20 > parse:2:9 x30
  main:4:1 > native/read x30 native blocked`;

/** Unlike `tempFolder`, it works in concurrent tests. */
export function folderFor({ onTestFinished }: Context, files?: Files): string {
  const folder = makeFolder(files);
  const tryToRemove = () => {
    try {
      removeFolder(folder);
      return true;
    } catch {
      // An uploader outlives its run, and may be writing its ledger.
      return false;
    }
  };
  onTestFinished(async () => void (await until(tryToRemove)));
  return folder;
}

export async function serve(
  { onTestFinished }: Context,
  onRequest?: StandInOptions['onRequest'],
  options?: Pick<StandInOptions, 'tls' | 'version' | 'pastMillis'>,
) {
  const profiles: StoredProfile[] = [];
  const seen: SeenRequest[] = [];
  const server = await new StandIn({
    onProfile: (profile) => profiles.push(profile),
    onRequest: (request) => (seen.push(request), onRequest?.(request)),
    ...options,
  }).start();
  onTestFinished(() => server.stop());
  const samples = (clock: Clock = 'wall') =>
    profiles.flatMap((one) => (one.type === TYPES[clock] ? one.samples : []));
  const total = (clock: Clock = 'wall') => samples(clock).reduce((sum, { count }) => sum + count, 0);
  return {
    server,
    url: server.url,
    profiles,
    seen,
    samples,
    total,
    totals: () => ({ wall: total(), cpu: total('cpu') }),
  };
}

export interface DrawnPart {
  readonly part?: number;
  readonly series?: string;
  readonly run?: string;
  readonly pid?: number;
  readonly startedAt?: number;
}

const now = Date.now();

export function describePart({
  part = 0,
  series = 'abcdef01',
  run = 'one',
  pid = 10,
  startedAt = now - 600_000 + 1000 * part,
}: DrawnPart = {}) {
  const name = `profile-20250101-000000-${pid}-${series}-${part}.prof`;
  return { name, description: { part, series, run, pid, startedAt, rotate: 1000, host: 'web-1' } };
}

export function writePart(folder: string, drawn: DrawnPart = {}, drawing = WORK): string {
  const { name, description } = describePart(drawn);
  // As the engine writes it, with the end record in a chunk of its own.
  const [{ id, payloads }] = splitChunks(drawStream(drawing, description).flush(), name).streams;
  const endBytes = 2 + [...recordsOf(payloads, name)].at(-1)!.body.remaining;
  const halves = [payloads[0].subarray(0, -endBytes), payloads[0].subarray(-endBytes)];
  const chunks = halves.map((payload, number) => encodeChunk(Buffer.from(id, 'hex'), number, payload));
  writeFileSync(join(folder, name), fileOf(...chunks));
  return join(folder, name);
}

export const profilesIn = (folder: string) => readdirSync(folder).filter((name) => name.endsWith('.prof'));

/** Counted from the model, with none of the code that pushes. */
export function localTotals(folder: string): Record<Clock, number> {
  const totals = { wall: 0, cpu: 0 };
  for (const { samples } of loadProfileData([folder]).streams) {
    samples.weight.forEach((weight, row) => {
      if (samples.kind[row] >= BUSY_KINDS) return;
      totals.wall += weight;
      if (samples.state[row] <= ThreadState.kernel) totals.cpu += weight;
    });
  }
  return totals;
}

/** Resolves with the first truthy answer. */
export async function until<Answer>(ask: () => Answer): Promise<NonNullable<Answer>> {
  for (const startedAt = Date.now(); Date.now() - startedAt < 100_000; await sleep(50)) {
    const answer = ask();
    if (answer) return answer;
  }
  throw new Error(`This never came true: ${ask.toString()}`);
}
