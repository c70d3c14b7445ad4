/** Copies a string. In V8 a substring can keep its whole parent alive, which may be a request's body. */
export const copyOf = (text: string) => Buffer.from(text, 'utf16le').toString('utf16le');

export function cut(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
