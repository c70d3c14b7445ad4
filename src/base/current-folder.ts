/** Empty if the folder has been deleted. */
export function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    return '';
  }
}
