// The names of the files of continuous mode. They sort by time, and hold no character that Windows forbids.
const NAME = /^profile-\d{8}-\d{6}-(\d+)-[\da-f]{8}-\d+\.prof$/;

export function rotatedName(unixMillis: number, pid: number, series: string, part: number): string {
  const [date, time] = new Date(unixMillis).toISOString().replace(/[-:]/g, '').split(/[T.]/);
  return `profile-${date}-${time}-${pid}-${series}-${part}.prof`;
}

/** Undefined if the name has another form. */
export function pidInRotatedName(name: string): number | undefined {
  const match = NAME.exec(name);
  return match ? Number(match[1]) : undefined;
}
