// How a position is spelled inside a frame's name, for formats and viewers that tell frames by name alone.

export const ANONYMOUS = '(anonymous)';

/** Lines and columns are 1-based, and 0 where unknown. */
export interface FilePosition {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export function positionText({ file, line, column }: FilePosition): string {
  return line > 0 ? `${file}:${line}${column > 0 ? `:${column}` : ''}` : file;
}

/** `parse orders.js:12:3` */
export function withShortPosition(name: string, position: FilePosition): string {
  const file = position.file.slice(
    Math.max(position.file.lastIndexOf('/'), position.file.lastIndexOf('\\')) + 1,
  );
  return file === '' ? name : `${name} ${positionText({ ...position, file })}`;
}

export function withoutShortPosition(label: string, position: FilePosition): string {
  const suffix = withShortPosition('', position);
  return suffix !== '' && label.endsWith(suffix) ? label.slice(0, -suffix.length) : label;
}
