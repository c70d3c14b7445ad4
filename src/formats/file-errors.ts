// The words for a file that could not be read or written.
const REASONS: Partial<Record<string, string>> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'permission is denied',
  ENOSPC: 'the disk is full',
  EISDIR: 'it is a folder',
};

export function quote(path: string): string {
  return `"${path}"`;
}

export function reasonOf(systemError: unknown): string {
  const { code = '', message } = systemError as NodeJS.ErrnoException;
  return REASONS[code] ?? message;
}
