/** Quoted if need be, so that a suggested command can be pasted into a shell of this platform. */
export function shellWord(word: string, platform: string | undefined): string {
  if (platform === 'win32') return /^[\w.:\\/-]+$/.test(word) ? word : `"${word}"`;
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
