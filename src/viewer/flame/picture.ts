// What the worker gives a chart to draw, and how the chart asks for another size.
import type { PackedLayout } from './packed-layout';

export interface Look {
  /** The name of a colour in the style sheet. */
  readonly colour: string;
  readonly isStriped?: boolean;
  readonly isFaint?: boolean;
  /** From 0 to 1. Makes the colour a little paler, so that neighbours of one colour are told apart. */
  readonly tint?: number;
  /** The name, and what follows it if there is room. */
  readonly words: readonly [name: string, aside: string];
}

export interface ChartSize {
  readonly width: number;
  readonly rowCount: number;
  /** The `subjectOf` the state that `rowCount` is for. The width holds under any state. */
  readonly subject: string;
}

export interface Picture {
  /** The name under which the chart keeps the size that it wants. */
  readonly name: string;
  /** What was laid out. If the layout has as many rows as this, there may be more. */
  readonly size: ChartSize;
  readonly layout: PackedLayout;
  /** By the key of a box. */
  readonly looks: ReadonlyMap<number, Look>;
  /** The box that is scrolled to and described, until the reader moves on. */
  readonly start?: { readonly depth: number; readonly start: number };
}
