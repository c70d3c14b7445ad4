/** Names a run by its first process. */
export interface RunId {
  /** In Unix milliseconds. */
  readonly startedAt: number;
  readonly pid: number;
}

export function withSuffix(path: string, suffix: string): string {
  return path.replace(/(\.\w+)?$/, `${suffix}$1`);
}

/** `out-20270105-093000-4242.prof`, for `out.prof`. */
export function nameForRun(path: string, { startedAt, pid }: RunId): string {
  const [date, time] = new Date(startedAt).toISOString().replace(/[-:]/g, '').split(/[T.]/);
  return withSuffix(path, `-${date}-${time}-${pid}`);
}
