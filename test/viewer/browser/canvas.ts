// Pointing at boxes, and reading what was drawn.
import type { Page } from 'playwright-core';
import { ROW_HEIGHT } from '../../../src/viewer/flame/layout';
import { settled, text } from './session';

export async function pointAt(page: Page, across: number, row: number, chart = 0): Promise<void> {
  const canvas = page.locator('.scroller canvas').nth(chart);
  const { width } = (await canvas.boundingBox())!;
  await canvas.hover({ position: { x: across * width, y: (row + 0.5) * ROW_HEIGHT } });
  await settled(page);
}

export async function tipAt(...at: Parameters<typeof pointAt>): Promise<string[]> {
  await pointAt(...at);
  return [await text(at[0].locator('.tip code')), await text(at[0].locator('.tip .share'))];
}

/** The colours in a short run of pixels along the top of a box, above its label. */
export function coloursAt(page: Page, across: number, row: number, chart = 0): Promise<string[]> {
  return page.evaluate(`(() => {
    const canvas = document.querySelectorAll('.scroller canvas')[${chart}];
    const { data } = canvas.getContext('2d').getImageData(${across} * canvas.width, ${row * ROW_HEIGHT + 2}, 12, 1);
    return [...new Set(Array.from({ length: 12 }, (_, x) => data.slice(4 * x, 4 * x + 4).join()))];
  })()`);
}
