// Keeps the keyboard's place when Back or Forward takes away the element that had the focus.

const controls = () => [
  ...document.querySelectorAll<HTMLElement>('#app :is(a, button, input, select, summary, [tabindex])'),
];

/** Among the page's controls, which are the same when the reader returns. Undefined if none has the focus. */
export function placeOfFocus(): number | undefined {
  const place = controls().indexOf(document.activeElement as HTMLElement);
  return place < 0 ? undefined : place;
}

const isDropped = () => document.activeElement?.matches('body, :disabled') ?? true;

/** Gives a dropped focus to the control at that place, or else to the tab of the view. */
export function recoverFocus(place: number | undefined): void {
  const tab = document.querySelector<HTMLElement>('header [aria-current]');
  for (const control of [place === undefined ? undefined : controls().at(place), tab])
    if (isDropped()) control?.focus({ preventScroll: true });
}
