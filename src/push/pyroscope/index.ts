// Pyroscope's `/ingest` API, which takes pprof.
import type { Backend } from '../backend';
import { judge } from './answers';
import { PyroscopePieces } from './requests';

export const pyroscope: Backend = {
  oldestMillis: 3_600_000,
  cut: (data, sender, sent) => new PyroscopePieces(data, sender, sent),
  headers: ({ authorization, tenant }) => ({
    'content-type': 'application/octet-stream',
    ...(authorization && { authorization }),
    ...(tenant && { 'x-scope-orgid': tenant }),
  }),
  judge,
};
