// The worker holds the profile and does all the analysis, so that the page's own thread only draws.
import { advanceTo, beginStep, watchProgress } from '../../base/progress';
import { type FlatContents, restore } from '../../html/contents';
import type { Opening } from '../../html/opening';
import { unpack } from '../../html/packing';
import { inflate } from '../load';
import { Asking } from './asking';
import { QUESTIONS, type Reply, type Request } from './questions';
import { LoadedProfile } from './scope';

/** About how much of reading a profile is inflating it. */
const INFLATING = 0.6;

let profile: LoadedProfile;

const reply = (message: Reply) => postMessage(message);

async function open(opening: Opening, base64: readonly string[]): Promise<void> {
  beginStep('reading the profile');
  const bytes = await inflate(base64, (fraction) => advanceTo(INFLATING * fraction));
  profile = new LoadedProfile(restore(unpack(bytes) as FlatContents), opening);
}

function answerTo(request: Request): unknown {
  if ('opening' in request) return open(request.opening, request.base64);
  const question = QUESTIONS[request.name] as (asking: Asking, details: unknown) => unknown;
  return question(new Asking(profile, request.situation), request.details);
}

async function serve(request: Request): Promise<void> {
  try {
    reply({ answer: await answerTo(request) });
  } catch (error) {
    reply({ error: error instanceof Error ? error.message : String(error) });
  }
}

watchProgress((progress) => reply({ progress }));
addEventListener('message', ({ data }: MessageEvent<Request>) => void serve(data));
