// Every frame of a profile sorted into rows, which the views share so that one can link to another.
import { type GroupBy, groupFrames, type Grouping, type RowSubject } from '../analysis/shares/grouping';
import { type Category, categoryOf } from '../html/activity';
import { NONE, type ProfileData } from '../profile/model';

const textOf = (label: RowSubject) =>
  JSON.stringify([label.kind, label.function, label.file, label.line, label.column, label.package]);

export class Rows implements Grouping {
  static readonly #known = new WeakMap<ProfileData['frames'], Map<GroupBy, Rows>>();
  readonly keyOfFrame: Int32Array;
  readonly subjects: readonly RowSubject[];
  /** One frame of each row. */
  readonly frameOfKey: Int32Array;
  readonly #categories: (Category | undefined)[];
  #keys: Map<string, number> | undefined;

  static of(data: ProfileData, by: GroupBy): Rows {
    const known = Rows.#known.get(data.frames) ?? new Map<GroupBy, Rows>();
    Rows.#known.set(data.frames, known);
    if (!known.has(by)) known.set(by, new Rows(data, by));
    return known.get(by)!;
  }

  private constructor(
    readonly data: Pick<ProfileData, 'frames' | 'functions' | 'sites'>,
    readonly by: GroupBy,
  ) {
    ({ keyOfFrame: this.keyOfFrame, subjects: this.subjects } = groupFrames(data as ProfileData, by, 'all'));
    this.#categories = this.subjects.map(() => undefined);
    this.frameOfKey = new Int32Array(this.subjects.length);
    // One with a position, if there is any.
    for (const hasSite of [false, true]) {
      this.keyOfFrame.forEach((key, frame) => {
        if ((data.frames.site[frame] !== NONE) === hasSite) this.frameOfKey[key] = frame;
      });
    }
  }

  /** Undefined for a function that was counted and never sampled. */
  keyOf(label: RowSubject): number | undefined {
    this.#keys ??= new Map(this.subjects.map((one, key) => [textOf(one), key]));
    return this.#keys.get(textOf(label));
  }

  /** NONE unless rows are sites, and this one has a position. */
  siteOf(key: number | undefined): number {
    return this.by === 'site' && key !== undefined ? this.data.frames.site[this.frameOfKey[key]] : NONE;
  }

  textOf(key: number | undefined): string | null {
    return this.data.sites[this.siteOf(key)]?.text() ?? null;
  }

  categoryOf(key: number): Category {
    const { functions, frames } = this.data;
    return (this.#categories[key] ??= categoryOf(functions[frames.function[this.frameOfKey[key]]]));
  }

  /** 1 for each frame of the row. */
  framesOf(key: number): Uint8Array {
    return Uint8Array.from(this.keyOfFrame, (one) => Number(one === key));
  }

  /** Whether a row's name, place or call holds the text, in any case. */
  matcher(search: string): (label: RowSubject, key?: number) => boolean {
    const wanted = search.trim().toLowerCase();
    return (label, key = this.by === 'site' ? this.keyOf(label) : undefined) => {
      const place = [label.file ?? label.package, label.line, label.column].filter((part) => part !== null);
      return [label.function, place.join(':'), this.textOf(key)].some((text) =>
        text?.toLowerCase().includes(wanted),
      );
    };
  }
}
