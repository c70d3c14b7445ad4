// The entry to `--track`, which times functions and HTTP requests without a change to the program's files.
/* eslint-disable @typescript-eslint/no-require-imports -- Each kind of target loads only what it needs. */
import { causeOf } from '../base/messages';
import { TargetStatus } from '../wire/side-stream';
import { whyImportsAreUntracked } from './loader-support';
import { type TrackRequest, statusReporter } from './status';
import { type FunctionTarget, HTTP_TARGET, parseTarget } from './target';

const NO_REQUEST = 'no Node HTTP server received a request.';
const NOT_LOADED =
  'Node loaded no such file. Name the file that Node itself runs, such as the output of a build. ' +
  'Test runners with a loader of their own need track() in the code.';

function whyNotLoaded(): string {
  const reason = whyImportsAreUntracked();
  return reason === undefined ? NOT_LOADED : `Node loaded no such file by require. ${reason}`;
}

/** Tracks the calls of these targets on this thread. Call it before the program loads. Never throws. */
export function instrument(request: TrackRequest): void {
  const report = statusReporter(request);
  const attempt = (targets: readonly string[], work: () => void) => {
    try {
      work();
    } catch (error) {
      report(
        targets.map((target) => ({ target, status: TargetStatus.refused, reason: `${causeOf(error)}.` })),
      );
    }
  };
  report(
    request.targets.map((target) => ({
      target,
      status: TargetStatus.asked,
      reason: target === HTTP_TARGET ? NO_REQUEST : whyNotLoaded(),
    })),
  );
  const functions: FunctionTarget[] = [];
  for (const text of request.targets) {
    attempt([text], () => {
      const target = parseTarget(text);
      if (target === HTTP_TARGET) (require('./http') as typeof import('./http')).trackRequests(report);
      else functions.push(target);
    });
  }
  if (functions.length === 0) return;
  const targets = functions.map(({ text }) => text);
  attempt(targets, () =>
    (require('./loaders') as typeof import('./loaders')).trackFunctions({ ...request, targets }),
  );
}
