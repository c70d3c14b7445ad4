import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { faults, type StoredProfile } from '../../scripts/lib/pyroscope-stand-in.mjs';
import { MemoryWriter } from '../../src/wire/memory-writer';
import { runCli, succeeded } from '../support/children';
import { drawSamples, fileOf } from '../support/drawn';
import { drawMemory } from '../support/drawn-memory';
import { describePart, folderFor, serve, WORK } from './support';

const ALLOCATED = 'memory:alloc_space:bytes:space:bytes';
const IN_USE = 'memory:inuse_space:bytes:space:bytes';

const push = (path: string, url: string) => succeeded(runCli(['push', path, '--url', url]));

/** The bytes of each stored profile of a type. A repeated request stores nothing. */
function bytesOf(profiles: readonly StoredProfile[], type: string): number[] {
  return profiles
    .filter((profile) => profile.type === type && profile.samples.length > 0)
    .map(({ samples }) => samples.reduce((sum, { bytes = 0 }) => sum + bytes, 0));
}

describe.concurrent('pushing memory', () => {
  test('each part gives its own allocations and one level, also if an answer is lost', async (context) => {
    const { url, profiles, server, total } = await serve(context, ({ index }) =>
      index === 3 ? faults.storeAndReset : undefined,
    );
    const files = [0, 1].map((part) => {
      const { name, description } = describePart({ part });
      const allocations = [
        { stack: 'keep:2:9', size: 5000, objects: 5, carried: part > 0, labels: 'route=/a' },
        { stack: 'churn:3:1', size: 700, objects: 70, diedMicros: 9 },
      ];
      return [
        name,
        fileOf(drawMemory({ samples: part === 0 ? WORK : '', allocations, description })),
      ] as const;
    });
    await push(folderFor(context, Object.fromEntries(files)), url);
    expect([server.violations, server.repeats, total()]).toEqual([[], 1, 100]);
    expect(bytesOf(profiles, ALLOCATED)).toEqual([5700, 700]);
    expect(bytesOf(profiles, IN_USE)).toEqual([5000, 5000]);
    expect(profiles.find(({ type }) => type === IN_USE)?.samples).toEqual([
      {
        stack: ['keep keep.js:2:9'],
        labels: expect.objectContaining({ route: '/a' }),
        count: 5,
        bytes: 5000,
      },
    ]);
  });

  test('too many stacks split what was allocated, and never what is in use', async (context) => {
    const { url, profiles, server } = await serve(context);
    const allocations = Array.from({ length: 17_000 }, (_, index) => ({
      stack: `a:${1 + (index % 200)} > b:${1 + Math.floor(index / 200)}`,
      size: index < 1001 ? 10 : 20,
      objects: 1,
    }));
    const { name, description } = describePart();
    await push(folderFor(context, { [name]: fileOf(drawMemory({ allocations, description })) }), url);
    expect(server.violations).toEqual([]);
    expect(bytesOf(profiles, ALLOCATED)).toEqual([309_990, 20_000]);
    expect(bytesOf(profiles, IN_USE)).toEqual([329_990]);
    expect(profiles.at(-1)?.samples.at(-1)).toMatchObject({ stack: ['[omitted]'], bytes: 10_010 });
  });

  test('a file that grows after it was sent adds only its new allocations', async (context) => {
    const { url, profiles } = await serve(context);
    const { name, description } = describePart();
    const { writer, stackOf } = drawSamples('', { ...description, memoryGap: 1000 });
    const memory = new MemoryWriter(writer);
    const grown = (size: number) => {
      memory.allocation({ stack: stackOf('keep:2'), size, objects: 1, bornMicros: size });
      return writer.flush();
    };
    const path = join(folderFor(context, { [name]: fileOf(grown(500)) }), name);
    await push(path, url);
    appendFileSync(path, grown(2000));
    await push(path, url);
    expect([bytesOf(profiles, ALLOCATED), bytesOf(profiles, IN_USE)]).toEqual([[500, 2000], [500]]);
  });

  test('threads keep their levels apart', async (context) => {
    const { url, profiles, server } = await serve(context);
    const startedAt = Date.now();
    const allocations = [{ stack: 'keep:2', size: 100, objects: 1 }];
    const threads = [0, 1].map((threadId) =>
      drawMemory({ allocations, description: { threadId, startedAt } }),
    );
    await push(folderFor(context, { 'run.prof': fileOf(...threads) }), url);
    expect([bytesOf(profiles, IN_USE), server.repeats]).toEqual([[100, 100], 0]);
  });
});
