import { linkSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { require } from '../lib/project.mjs';

const { loadProfileData } = require('../../dist/formats/load.js');
const { BUSY_KINDS, SampleKind, ThreadState } = require('../../dist/profile/records.js');

export function add(totals, key, amount) {
  totals.set(key, (totals.get(key) ?? 0) + amount);
}

export const totalKey = (clock, pid, route = '', tenant = '') => `${clock} ${pid} ${route} ${tenant}`;

/** Links each new file into `archive`, where the disk cap cannot reach it. Returns the folder's size in bytes. */
export function keepFiles(folder, archive) {
  const kept = new Set(readdirSync(archive));
  let bytes = 0;
  for (const name of readdirSync(folder).filter((one) => one.endsWith('.prof'))) {
    try {
      if (!kept.has(name)) linkSync(join(folder, name), join(archive, name));
      bytes += statSync(join(folder, name)).size;
    } catch (error) {
      if (error.code !== 'ENOENT') throw error;
    }
  }
  return bytes;
}

/** Reads each file alone, and counts its samples without any of the code that pushes them. */
export function readFiles(archive) {
  const totals = new Map();
  const instants = { all: 0, dropped: 0, missed: 0 };
  const parts = readdirSync(archive).map((name) => {
    const { streams, labelSets } = loadProfileData([join(archive, name)]);
    const [{ pid, series, part, startedAt, durationMicros, ended, usage, samples }] = streams;
    samples.weight.forEach((weight, row) => {
      instants.all += weight;
      if (samples.kind[row] === SampleKind.dropped) instants.dropped += weight;
      if (samples.kind[row] === SampleKind.missed) instants.missed += weight;
      if (samples.kind[row] >= BUSY_KINDS || weight === 0) return;
      const labels = labelSets?.[samples.labelSet?.[row] ?? 0];
      const isOnCpu = [ThreadState.user, ThreadState.kernel].includes(samples.state[row]);
      for (const clock of isOnCpu ? ['wall', 'cpu'] : ['wall']) {
        add(totals, totalKey(clock, pid, labels?.get('route'), labels?.get('tenant')), weight);
      }
    });
    const bytes = statSync(join(archive, name)).size;
    return {
      name,
      bytes,
      pid,
      series,
      part,
      startedAt,
      endedAt: startedAt + durationMicros / 1000,
      ended,
      usage,
    };
  });
  return { totals, instants, parts };
}

/** In milliseconds, between each part and the one before it. Infinity where that one is missing. */
export function gapsOf(parts) {
  const byPlace = new Map(parts.map((one) => [`${one.series} ${one.part}`, one]));
  return parts
    .filter(({ part }) => part > 0)
    .map(({ series, part, startedAt }) =>
      Math.abs(startedAt - (byPlace.get(`${series} ${part - 1}`)?.endedAt ?? Infinity)),
    );
}
