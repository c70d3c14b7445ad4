// How a position is spelled inside a frame's name, for formats and viewers that tell frames by name alone.

export const ANONYMOUS = '(anonymous)';

/** Lines and columns are 1-based, and 0 where unknown. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export function placeText({ file, line, column }: Place): string {
  return line > 0 ? `${file}:${line}${column > 0 ? `:${column}` : ''}` : file;
}

/** `parse orders.js:12:3` */
export function withShortPlace(name: string, place: Place): string {
  const file = place.file.slice(Math.max(place.file.lastIndexOf('/'), place.file.lastIndexOf('\\')) + 1);
  return file === '' ? name : `${name} ${placeText({ ...place, file })}`;
}

export function withoutShortPlace(label: string, place: Place): string {
  const suffix = withShortPlace('', place);
  return suffix !== '' && label.endsWith(suffix) ? label.slice(0, -suffix.length) : label;
}
