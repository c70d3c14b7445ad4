/* eslint-disable @typescript-eslint/no-require-imports -- Each kind of target loads only what it needs. */
import { causeOf } from '../base/messages';
import { TargetStatus } from '../wire/side-stream';
import { obstacleToImports } from './hooks-thread';
import { type Request, teller } from './status';
import { type FunctionTarget, HTTP_TARGET, parseTarget } from './target';

const NO_REQUEST = 'no Node HTTP server received a request.';
const NOT_LOADED =
  'Node loaded no such file. Name the file that Node itself runs, such as the output of a build. ' +
  'Test runners with a loader of their own need track() in the code.';

function whyNotLoaded(): string {
  const obstacle = obstacleToImports();
  return obstacle === undefined ? NOT_LOADED : `Node loaded no such file by require. ${obstacle}`;
}

/** Tracks the calls of these targets on this thread. Call it before the program loads. Never throws. */
export function instrument(request: Request): void {
  const tell = teller(request);
  const attempt = (targets: readonly string[], work: () => void) => {
    try {
      work();
    } catch (error) {
      tell(targets.map((target) => ({ target, status: TargetStatus.refused, reason: `${causeOf(error)}.` })));
    }
  };
  tell(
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
      if (target === HTTP_TARGET) (require('./http') as typeof import('./http')).trackRequests(tell);
      else functions.push(target);
    });
  }
  if (functions.length === 0) return;
  const targets = functions.map(({ text }) => text);
  attempt(targets, () =>
    (require('./loaders') as typeof import('./loaders')).trackFunctions({ ...request, targets }),
  );
}
