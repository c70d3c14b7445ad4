export interface Holder {
  readonly omitted?: Record<string, number | undefined>;
  readonly [key: string]: unknown;
}

export interface FoundList {
  /** Such as `findings.site.leaves`. */
  readonly path: string;
  readonly length: number;
  readonly omitted: number;
}

/** Intervals, and the series whose length does not depend on the profile. */
const FIXED_LENGTH =
  /(\.interval|Interval|[iI]ntervalMs|\.quantiles|\.edgesMs|\.counts|\.live\.times|\.live(\.sites)?\.bytes)$/;

/** Every list at any depth that is no fixed tuple. */
export function listsIn(value: unknown, path = ''): FoundList[] {
  if (typeof value !== 'object' || value === null) return [];
  if (Array.isArray(value)) return value.flatMap((entry) => listsIn(entry, path));
  return Object.entries(value).flatMap(([key, inner]) => {
    const at = `${path}.${key}`;
    const isList = Array.isArray(inner) && !FIXED_LENGTH.test(at);
    const omitted = (value as Holder).omitted?.[key] ?? 0;
    return [...(isList ? [{ path: at.slice(1), length: inner.length, omitted }] : []), ...listsIn(inner, at)];
  });
}

/** The lists that `--top` should have cut, and did not. Groups and notices have rules of their own. */
export function listsOver(top: number, value: unknown): FoundList[] {
  return listsIn(value).filter(({ path, length }) => length > top && !/(^groups|notices)$/.test(path));
}
