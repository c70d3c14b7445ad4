import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Range } from '../../html/activity';
import { roundValueAt, type Scale } from '../scale';
import { useWidth } from './canvas';
import { cssPercent } from './numbers';

/** In pixels. A shorter drag is a click. */
const SHORTEST_DRAG = 4;
/** A drag that starts within this many pixels of an end of the chosen range moves that end. */
const GRIP_PIXELS = 6;
const PIXELS_PER_TICK = 70;
const LABEL_WIDTH = 40;

interface RangeDragProps {
  readonly scale: Scale;
  readonly chosen?: Range;
  /** Undefined for a click. */
  readonly onChoose: (range: Range | undefined) => void;
  readonly children: ComponentChildren;
}

/** Lets the reader drag a range across a picture, and dims what is outside it. */
export function RangeDrag({ scale, chosen, onChoose, children }: RangeDragProps) {
  const drag = useRef<{ anchor: number; startX: number }>(null);
  const [dragged, setDragged] = useState<Range>();
  const ends = chosen?.map((value) => Math.min(1, Math.max(0, scale.place(value))));
  const fractionOf = (event: PointerEvent) => {
    const { left, width } = (event.currentTarget as Element).getBoundingClientRect();
    return Math.min(1, Math.max(0, (event.clientX - left) / width));
  };
  const rangeTo = (event: PointerEvent): Range => {
    const fractions = [drag.current!.anchor, fractionOf(event)];
    return [Math.min(...fractions), Math.max(...fractions)];
  };
  const begin = (event: PointerEvent) => {
    if (event.button !== 0) return;
    const area = event.currentTarget as Element;
    const gripped =
      ends?.findIndex((end) => Math.abs(end - fractionOf(event)) * area.clientWidth <= GRIP_PIXELS) ?? -1;
    drag.current = { anchor: gripped < 0 ? fractionOf(event) : ends![1 - gripped], startX: event.clientX };
    area.setPointerCapture(event.pointerId);
  };
  const cancel = () => {
    drag.current = null;
    setDragged(undefined);
  };
  const finish = (event: PointerEvent) => {
    if (!drag.current) return;
    const [low, high] = rangeTo(event).map((fraction) => roundValueAt(scale, fraction));
    const isClick = Math.abs(event.clientX - drag.current.startX) < SHORTEST_DRAG || low >= high;
    cancel();
    onChoose(isClick ? undefined : [low, high]);
  };
  const highlighted = dragged ?? ends;
  return (
    <div
      class="range-drag"
      onPointerDown={begin}
      onPointerMove={(event) => drag.current && setDragged(rangeTo(event))}
      onPointerUp={finish}
      onPointerCancel={cancel}
    >
      {children}
      {highlighted && (
        <i
          class="chosen"
          style={{ left: cssPercent(highlighted[0]), right: cssPercent(1 - highlighted[1]) }}
        />
      )}
    </div>
  );
}

export function Axis({ scale, format }: { scale: Scale; format: (value: number) => string }) {
  const axis = useRef<HTMLDivElement>(null);
  const width = useWidth(axis);
  return (
    <div class="axis" ref={axis} aria-hidden="true">
      {scale.ticks(Math.max(6, Math.floor(width / PIXELS_PER_TICK))).map((value) => (
        <span style={{ left: cssPercent(scale.place(value)) }}>
          {(1 - scale.place(value)) * width > LABEL_WIDTH && <span>{format(value)}</span>}
        </span>
      ))}
    </div>
  );
}
