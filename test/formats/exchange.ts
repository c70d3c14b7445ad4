// What the tests of import and export share.
import { SiteTable } from '../../src/analysis/shares/call-sites';
import { type SampleChoice, select } from '../../src/analysis/shares/selection';
import { noticesOf } from '../../src/analysis/views/notices';
import { overviewOf } from '../../src/analysis/views/overview';
import { exportPieces } from '../../src/api/export';
import { ProfilerError } from '../../src/base/errors';
import { profileDataOf } from '../../src/formats/read/merger';
import { openBytes } from '../../src/formats/read/files';
import { type Clock, EXCHANGE_FORMATS, type ExchangeFormat, type ProfileData } from '../../src/profile/model';
import * as importer from '../../src/formats/import/index';

export const TIME_FORMATS = EXCHANGE_FORMATS.filter((format) => format !== 'heapprofile');

/** Two calls on one line, a shared helper, recursion, code that is not JavaScript, and time that is not busy. */
export const SHOP = `
  main:3:5 > load:8:3 > parse:2:9 x400
  - x250 idle
  main:3:20 > load:8:3 > parse:2:9 > builtin/JsonParse x200 builtin
  main:4:1 > walk:5:2 > walk:5:2 > walk:6:2 x150
  main:4:1 > gc/scavenge x50 gc
  - x10 own
  main:3:5 > load:9:3 > native/read x200 native blocked`;

/** Anything but bytes or text is written as JSON. */
export function imported(content: Uint8Array | string | object): ProfileData {
  const bytes =
    content instanceof Uint8Array
      ? Buffer.from(content)
      : Buffer.from(typeof content === 'string' ? content : JSON.stringify(content));
  return profileDataOf(openBytes(bytes, '"test"', importer));
}

export function exported(data: ProfileData, format: ExchangeFormat, clock?: Clock): Buffer {
  return Buffer.concat([...exportPieces(data, format, clock)]);
}

/** What a report would say. `hits` is by `function file:line:column`. */
export function seen(data: ProfileData, choice: SampleChoice = {}) {
  const selection = select(data, choice);
  const table = new SiteTable(selection);
  const sites = table.ranking.map((site) => table.describe(site));
  const overview = overviewOf(selection);
  return {
    ...overview,
    sites,
    hits: Object.fromEntries(sites.map((s) => [`${s.function} ${s.file}:${s.line}:${s.column}`, s.hits])),
    notices: noticesOf(overview, selection)
      .map(({ message }) => message)
      .join('\n'),
  };
}

export function refusal(content: Parameters<typeof imported>[0]): string {
  try {
    imported(content);
  } catch (error) {
    if (error instanceof ProfilerError) return `${error.code.replace('ERR_PROFILER_', '')}: ${error.message}`;
    throw error;
  }
  return 'accepted';
}
