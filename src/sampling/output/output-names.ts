/** Names a run by its first process. */
export interface RunId {
  /** In Unix milliseconds. */
  readonly startedAt: number;
  readonly pid: number;
}

export function withSuffix(path: string, suffix: string): string {
  return suffix ? path.replace(/(\.\w+)?$/, `${suffix}$1`) : path;
}

/** `out-20270105-093000-4242.prof`, for `out.prof`. */
export function nameForRun(path: string, { startedAt, pid }: RunId): string {
  const [date, time] = new Date(startedAt).toISOString().split('.')[0].split('T');
  return withSuffix(path, `-${date.replaceAll('-', '')}-${time.replaceAll(':', '')}-${pid}`);
}
