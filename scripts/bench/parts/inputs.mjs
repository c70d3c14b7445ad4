// Makes the inputs of `page` and `reading` side by side, which is faster than each making its own. It times nothing.
import { ensureCompilerProfile, ensureReadingInputs, ensureRecordings } from '../inputs/inputs.mjs';
import { attempt } from '../rounds.mjs';

export async function* measure(context) {
  await attempt('recording the service', () => ensureRecordings(context));
  await Promise.all([
    attempt('recording the compiler', () => ensureCompilerProfile(context)),
    attempt('writing large profiles', () => ensureReadingInputs(context)),
  ]);
  yield { seconds: process.uptime() };
}

export const report = ([{ seconds }]) => ({ details: [`inputs: made in ${Math.round(seconds)} s`] });
