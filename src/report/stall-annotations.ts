// What `stalls --format locations` says: a line for each site that held the event loop.
import type { StallCause } from '../analysis/stalls/causes';
import { bound, plural } from '../base/numbers';
import { sharePhrase } from '../phrases/sites';
import { ask, type OptionsOf } from '../query/questions';
import type { Reader } from '../query/reader';
import { type Annotated, type Annotation, warningsIn } from './location-lines';
import { stallsHeadline } from './stalls';
import { nameOfSite } from './waiting-blocks';

function ofCause(site: StallCause): Annotation {
  const { stalls, longestMs, path } = site;
  const held =
    longestMs === null ? '' : `, most of ${plural(stalls, 'stall')}, the longest ${bound(longestMs)}`;
  return {
    site,
    otherwise: path.toReversed(),
    message: `${sharePhrase(site)} of the time in stalls${held}: ${nameOfSite(site)}`,
  };
}

export function stallAnnotations(reader: Reader, options: OptionsOf<'stalls'>): Annotated {
  const all = ask(reader, 'stalls', options);
  return {
    annotations: all.causes.slice(0, options.top).map(ofCause),
    notes: [`${stallsHeadline(all)}.`, ...warningsIn(all.notices)],
  };
}
