import type { Layout, Placed } from '../../flame/layout';
import type { Box } from './boxes';

/** In pixels. Thinner boxes cannot be told apart or pointed at, and there are thousands. */
const NARROWEST = 3;

/** The boxes that are wide enough to draw when `zoomed` fills the width, in the first `rowCount` rows. */
export function layOut(zoomed: Box, width: number, rowCount: number): Layout<Box> {
  const rows: Placed<Box>[][] = [];
  for (let box: Box | undefined = zoomed; box; box = box.parent) rows.push([{ item: box, left: 0, width }]);
  rows.reverse();
  const pixelsPerHit = width / zoomed.hits;
  while (rows.length < rowCount) {
    const row: Placed<Box>[] = [];
    for (const caller of rows[rows.length - 1]) {
      const { children } = caller.item;
      const first = row.length;
      for (const child of children) {
        if (child.hits * pixelsPerHit < NARROWEST) {
          const last = children[children.length - 1];
          caller.rest = {
            left: (child.start - zoomed.start) * pixelsPerHit,
            width: (last.start + last.hits - child.start) * pixelsPerHit,
            count: children.length - (row.length - first),
          };
          break;
        }
        row.push({
          item: child,
          left: (child.start - zoomed.start) * pixelsPerHit,
          width: child.hits * pixelsPerHit,
        });
      }
    }
    if (row.length === 0) break;
    rows.push(row);
  }
  return rows;
}
