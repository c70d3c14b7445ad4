import { useLayoutEffect, useRef } from 'preact/hooks';
import { usePage } from '../context';
import { isLatest } from '../visits';

/**
 * Keeps an input's value equal to `text`, except while it has the focus or an answer is awaited: the state lags behind
 * typing. With no `text`, the input keeps what was typed.
 */
export function useField(text: string | undefined) {
  const { visit } = usePage();
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (text !== undefined && isLatest(visit) && document.activeElement !== field.current)
      field.current!.value = text;
  });
  // Back leaves the focus where it is.
  useLayoutEffect(() => {
    if (text !== undefined && visit.how === 'returned') field.current!.value = text;
  }, [visit]);
  return field;
}
