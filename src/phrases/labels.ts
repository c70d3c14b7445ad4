import type { LabelRow } from '../analysis/views/labels';
import type { Span } from '../profile/traces';

export const valueName = (value: string | null) => value ?? '(none)';

export function labelPhrases(labels: Readonly<Record<string, string>> = {}): string[] {
  return Object.entries(labels).map((pair) => pair.join('='));
}

export const spanPhrase = ({ name, traceId }: Span) => `span ${name} of trace ${traceId}`;

export function rowsByKey(rows: readonly LabelRow[]): [key: string, rows: LabelRow[]][] {
  const keys = new Set(rows.map(({ key }) => key));
  return [...keys].map((key) => [key, rows.filter((row) => row.key === key)]);
}
