import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

export interface Brush {
  readonly pen: CanvasRenderingContext2D;
  /** The value of a custom property of the style sheet. `name` is without its leading dashes. */
  readonly style: (name: string) => string;
}

/** 0 until the element is laid out. */
export function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth(element.current?.clientWidth ?? 0);
    // A new width can change the element's height, which a browser reports as an error while it notifies observers.
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(element.current!);
    measure();
    return () => observer.disconnect();
  }, [element]);
  return width;
}

/** Clears a canvas and sizes it for the screen. The brush draws in CSS pixels. */
export function brushFor(canvas: HTMLCanvasElement, width: number, height: number): Brush {
  const size = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pen = canvas.getContext('2d')!;
  pen.resetTransform();
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.scale(devicePixelRatio, devicePixelRatio);
  const computed = getComputedStyle(canvas);
  const known = new Map<string, string>();
  const style = (name: string) => {
    if (!known.has(name)) known.set(name, computed.getPropertyValue(`--${name}`));
    return known.get(name)!;
  };
  return { pen, style };
}

/** Rounds a position to a whole pixel of the screen, so that neighbouring shapes meet with no seam. */
export function snap(position: number): number {
  return Math.round(position * devicePixelRatio) / devicePixelRatio;
}
