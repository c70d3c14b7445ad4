import { safeJson } from '../../base/unsafe-text';
import type { ExchangeFormat } from '../../profile/model';
import { cpuProfileText } from './cpuprofile';
import type { Exported } from './exported';
import { foldedText } from './folded';
import { heapProfileText } from './heapprofile';
import { pprofBytes } from './pprof';
import { speedscopeText } from './speedscope';

const BATCH_CHARACTERS = 1 << 16;
const TEXT_FORMATS = {
  cpuprofile: cpuProfileText,
  speedscope: speedscopeText,
  folded: foldedText,
  heapprofile: heapProfileText,
};

/** The bytes of an export, in pieces that are made only as they are consumed. */
export function* encodeAs(format: ExchangeFormat, exported: Exported): Generator<Uint8Array> {
  if (format === 'pprof') {
    yield pprofBytes(exported);
    return;
  }
  const bytesOf = (text: string) => Buffer.from(format === 'folded' ? text : safeJson(text));
  let batch = '';
  for (const piece of TEXT_FORMATS[format](exported)) {
    batch += piece;
    if (batch.length < BATCH_CHARACTERS) continue;
    yield bytesOf(batch);
    batch = '';
  }
  yield bytesOf(batch);
}
