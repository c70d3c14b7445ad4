// Times as people type them, such as `14:30`, `-5m` and `2.5s`.
import { millisIn, secondsIn } from '../base/durations';
import { optionError } from '../base/options';
import type { TimeRange } from './stretch';

/** A time of day, whose day depends on the other end of its range. */
interface TimeOfDay {
  readonly onDay: (daysFromToday: number) => Date;
}
export type TypedTime = number | Date | TimeOfDay;

const MILLIS_IN_A_DAY = 86_400_000;
const DAY = /^(\d{4})-(\d\d)-(\d\d)(?:[T ](?=\d)|$)/i;
const CLOCK =
  /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?(Z|UTC|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?$/i;
const EXAMPLES =
  'Give a time such as 2.5 or 300ms (into the recording), -15m (ago), 14:30, 2026-03-01T14:30 or 2026-03-01T14:30Z.';

/** A zone's offset in minutes east of UTC. Undefined for local time. */
function zoneMinutes(zone: string | undefined): number | undefined {
  if (zone === undefined) return undefined;
  const [, sign, hours = '0', minutes = '0'] = /^([+-])(\d\d):?(\d\d)?$/.exec(zone) ?? [];
  return (sign === '-' ? -1 : 1) * (60 * Number(hours) + Number(minutes));
}

function parseClockTime(text: string, now: Date): Date | TimeOfDay {
  const day = DAY.exec(text);
  const clock = CLOCK.exec(day ? text.slice(day[0].length) || '0:00' : text);
  if (!clock) throw optionError(EXAMPLES);
  const [hours, minutes] = [Number(clock[1]), Number(clock[2])];
  const millis = Math.round(1000 * Number((clock.at(3) ?? '0').replace(',', '.')));
  const east = zoneMinutes(clock.at(4));
  const on = (year: number, month: number, date: number) =>
    east === undefined
      ? new Date(year, month, date, hours, minutes, 0, millis)
      : new Date(Date.UTC(year, month, date, hours, minutes - east, 0, millis));
  if (!day) return { onDay: (days) => on(now.getFullYear(), now.getMonth(), now.getDate() + days) };
  const [year, month, date] = [Number(day[1]), Number(day[2]) - 1, Number(day[3])];
  if (new Date(Date.UTC(year, month, date)).getUTCMonth() !== month)
    throw optionError('There is no such day. Dates are year-month-day.');
  return on(year, month, date);
}

/** Reads a duration into the recording (in seconds), a duration ago, a date or a time of day. */
export function parseTime(typed: string, now = new Date()): TypedTime {
  const text = typed.trim();
  const millisAgo = /^-\S/.test(text) ? millisIn(text.slice(1)) : NaN;
  if (millisAgo >= 0) {
    const date = new Date(now.getTime() - millisAgo);
    if (Number.isNaN(date.getTime())) throw optionError(EXAMPLES);
    return date;
  }
  // A bare number is in seconds.
  const seconds = secondsIn(/^[\d.]+$/.test(text) ? `${text}s` : text);
  return seconds >= 0 ? seconds : parseClockTime(text, now);
}

const isTimeOfDay = (time?: TypedTime): time is TimeOfDay => typeof time === 'object' && 'onDay' in time;

/** The time of day on each of the seven days around a moment, which is enough for any zone. */
function occurrences({ onDay }: TimeOfDay, around: Date, now: Date): Date[] {
  const day = Math.round((around.getTime() - now.getTime()) / MILLIS_IN_A_DAY);
  return [-3, -2, -1, 0, 1, 2, 3].map((days) => onDay(day + days));
}

/**
 * Gives each time of day its date. As a start, it is the last such time before the end, or before now. As an end, it is
 * the first such time after the start, or else the last before now.
 */
export function settledRange(
  typedFrom: TypedTime | undefined,
  typedTo: TypedTime | undefined,
  now: Date,
): TimeRange {
  const latest = (time: TimeOfDay, limit: Date) =>
    occurrences(time, limit, now).findLast((one) => one <= limit);
  const limit = typedTo instanceof Date && typedTo < now ? typedTo : now;
  const from = isTimeOfDay(typedFrom) ? latest(typedFrom, limit) : typedFrom;
  if (!isTimeOfDay(typedTo)) return { from, to: typedTo };
  const to =
    from instanceof Date ? occurrences(typedTo, from, now).find((one) => one > from) : latest(typedTo, now);
  return { from, to };
}

/** Reads `FROM..TO`, where either end may be left out. */
export function parseTimeRange(text: string, now = new Date()): TimeRange {
  const ends = text.split('..');
  if (ends.length !== 2 || text === '..')
    throw optionError('Give two times, as in 13:00..14:00, -2h..-1h or 14:05.. for an open end.');
  const [from, to] = ends.map((end) => (end === '' ? undefined : parseTime(end, now)));
  return settledRange(from, to, now);
}
