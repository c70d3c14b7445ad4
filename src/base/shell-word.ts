/**
 * One word for both cmd and PowerShell, as far as there is one. Double quotes suit both. But PowerShell would run what
 * follows `$` or a backtick in them, so such a word gets its single quotes. Those mean nothing to cmd, so
 * what cmd would then act on is replaced: a command that fails is better than one that runs text from a profile.
 */
function windowsWord(word: string): string {
  if (/^[\w.:\\/-]+$/.test(word) && !/^-.*[.:]/.test(word)) return word;
  if (/[$`"“”„]/.test(word)) return `'${word.replace(/["&|<>^%]/g, '?').replace(/['‘’‚‛]/g, '$&$&')}'`;
  // A backslash before the closing quote would escape it.
  return `"${word.replace(/\\+$/, '$&$&')}"`;
}

/** Quoted if need be, so that a suggested command can be pasted into a shell of this platform. */
export function shellWord(word: string, platform: string | undefined): string {
  if (platform === 'win32') return windowsWord(word);
  // zsh, the shell of macOS, takes a leading `=` for the path of a command.
  return /^(?!=)[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
