import { plural } from '../../base/numbers';
import { type Brush, snap } from '../parts/canvas';
import { type Layout, type Placed, ROW_HEIGHT } from './layout';
import type { Look } from './picture';

const PADDING = 6;
const NARROWEST_ROUNDED = 12;
const NARROWEST_WITH_WORDS = 30;
/** A name that is cut to fewer characters keeps only its beginning. */
const FEWEST_WITH_TAIL = 9;
const STRIPE_GAP = 6;

/** Shortens text to fit in `room` pixels. It cuts in the middle, since long names tend to begin alike. */
function fitted(pen: CanvasRenderingContext2D, text: string, room: number): string {
  let cut = text;
  for (let keep = text.length, width; (width = pen.measureText(cut).width) > room;) {
    keep = Math.min(keep - 1, Math.floor((keep * room) / width));
    if (keep < 2) return '';
    const tail = keep < FEWEST_WITH_TAIL ? 0 : Math.floor(keep / 3);
    cut = `${text.slice(0, keep - tail)}…${text.slice(text.length - tail)}`.replace(/\p{Cs}/gu, '');
  }
  return cut;
}

function drawStripes({ pen, style }: Brush, left: number, top: number, width: number, height: number): void {
  pen.save();
  pen.clip();
  pen.beginPath();
  for (let x = left - (left % STRIPE_GAP); x < left + width + height; x += STRIPE_GAP) {
    pen.moveTo(x, top);
    pen.lineTo(x - height, top + height);
  }
  pen.strokeStyle = style('stripe');
  pen.lineWidth = 2;
  pen.stroke();
  pen.restore();
}

function drawWords({ pen, style }: Brush, look: Look, left: number, middle: number, room: number): void {
  const [name, aside] = look.words;
  const text = fitted(pen, name, room);
  pen.fillStyle = style(look.isFaint ? 'text' : `on-${look.colour}`) || style('on-box');
  pen.globalAlpha = look.isFaint ? 0.7 : 1;
  pen.fillText(text, left, middle);
  const used = pen.measureText(text).width + PADDING;
  pen.globalAlpha *= 0.72;
  if (text === name && used + pen.measureText(aside).width <= room) pen.fillText(aside, left + used, middle);
}

/** Draws one faint box in place of the children that are too narrow to draw. */
function drawRest(
  brush: Brush,
  { left, width, count }: NonNullable<Placed<unknown>['rest']>,
  top: number,
): void {
  const look: Look = {
    colour: 'root',
    isFaint: true,
    words: [plural(count, 'narrow box', 'narrow boxes'), ''],
  };
  brush.pen.globalAlpha = 0.7;
  brush.pen.fillStyle = brush.style(look.colour);
  brush.pen.fillRect(snap(left), top, snap(width), ROW_HEIGHT - 1);
  if (width >= 4 * NARROWEST_WITH_WORDS)
    drawWords(brush, look, left + PADDING, top + ROW_HEIGHT / 2, width - 2 * PADDING);
}

/** Draws the rows that show in `height` pixels from `scrolled` down. */
export function drawBoxes<Item>(
  brush: Brush,
  layout: Layout<Item>,
  lookOf: (item: Item) => Look,
  scrolled: number,
  height: number,
): void {
  const { pen, style } = brush;
  pen.font = `12px ${style('sans')}`;
  pen.textBaseline = 'middle';
  const tints = Number(style('tints'));
  // Setting `fillStyle` parses the colour, so it is set only when it differs from the last box's.
  let colour: string | undefined;
  const last = Math.min(layout.length, Math.ceil((scrolled + height) / ROW_HEIGHT));
  for (let row = Math.max(0, Math.floor(scrolled / ROW_HEIGHT)); row < last; row++) {
    const top = snap(row * ROW_HEIGHT - scrolled);
    for (const placed of layout[row]) {
      if (placed.rest && placed.rest.width >= 2) {
        drawRest(brush, placed.rest, top + ROW_HEIGHT);
        colour = undefined;
      }
      const look = lookOf(placed.item);
      const left = snap(placed.left);
      const width = snap(placed.left + placed.width) - left - (placed.width > 3 ? 1 : 0);
      pen.globalAlpha = look.isFaint ? 0.28 : 1 - (look.tint ?? 0) * tints;
      if (look.colour !== colour) pen.fillStyle = style((colour = look.colour));
      if (width <= NARROWEST_ROUNDED && !look.isStriped) {
        pen.fillRect(left, top, width, ROW_HEIGHT - 1);
        continue;
      }
      pen.beginPath();
      pen.roundRect(left, top, width, ROW_HEIGHT - 1, 2.5);
      pen.fill();
      if (look.isStriped) drawStripes(brush, left, top, width, ROW_HEIGHT - 1);
      if (width < NARROWEST_WITH_WORDS) continue;
      drawWords(brush, look, left + PADDING, top + ROW_HEIGHT / 2, width - 1.5 * PADDING);
      colour = undefined;
    }
  }
  pen.globalAlpha = 1;
}
