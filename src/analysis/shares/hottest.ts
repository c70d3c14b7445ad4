// Where in its source a row of a table spends the most time.
import { NONE } from '../../profile/model';
import type { Grouping } from './grouping';
import { Occurrences } from './occurrences';
import type { Selection } from './selection';

/** Numbers each distinct line of each row. A frame with no position, or no row, gets NONE. */
function linesOfRows({ data: { frames, sites } }: Selection, { keyOfFrame }: Grouping) {
  const lines = new Map<string, number>();
  const lineOfFrame = frames.site.map((site, frame) => {
    if (site === NONE || keyOfFrame[frame] === NONE) return NONE;
    const name = `${keyOfFrame[frame]} ${sites[site].line} ${sites[site].file}`;
    if (!lines.has(name)) lines.set(name, lines.size);
    return lines.get(name)!;
  });
  return { lineOfFrame, lineCount: lines.size };
}

/**
 * For each row, a frame at the largest call on its hottest line, which is the line that the most samples hold. NONE
 * for a row that no sample holds at a known position.
 */
export function hottestFrames(selection: Selection, grouping: Grouping): Int32Array {
  const { data, tree, totals } = selection;
  const { lineOfFrame, lineCount } = linesOfRows(selection, grouping);
  const lineHits = new Occurrences(tree, lineOfFrame, lineCount).hits(totals);
  const siteHits = selection.siteHits.hits;
  const lead = (a: number, b: number) =>
    lineHits[lineOfFrame[a]] - lineHits[lineOfFrame[b]] ||
    siteHits[data.frames.site[a]] - siteHits[data.frames.site[b]];
  const hottest = new Int32Array(grouping.subjects.length).fill(NONE);
  grouping.keyOfFrame.forEach((key, frame) => {
    if (lineOfFrame[frame] === NONE || lineHits[lineOfFrame[frame]] === 0) return;
    if (hottest[key] === NONE || lead(frame, hottest[key]) > 0) hottest[key] = frame;
  });
  return hottest;
}
