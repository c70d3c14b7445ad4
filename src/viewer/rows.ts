// Assigns every frame of a profile to a row. The views share these rows, so that one view can link to another.
import { type GroupBy, groupFrames, type Grouping, type RowSubject } from '../analysis/shares/grouping';
import { type Category, categoryOf } from '../html/activity';
import { NONE, type ProfileData } from '../profile/model';

const identityOf = (subject: RowSubject) =>
  JSON.stringify([
    subject.kind,
    subject.function,
    subject.file,
    subject.line,
    subject.column,
    subject.package,
  ]);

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
    // The second pass overwrites the first, so a row gets a frame with a position if it has any.
    for (const hasSite of [false, true]) {
      this.keyOfFrame.forEach((key, frame) => {
        if ((data.frames.site[frame] !== NONE) === hasSite) this.frameOfKey[key] = frame;
      });
    }
  }

  /** Undefined for a function that was counted and never sampled. */
  keyOf(subject: RowSubject): number | undefined {
    this.#keys ??= new Map(this.subjects.map((one, key) => [identityOf(one), key]));
    return this.#keys.get(identityOf(subject));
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

  /** Returns a test of whether a row's name, location or call contains the text, ignoring case. */
  matcher(search: string): (subject: RowSubject, key?: number) => boolean {
    const wanted = search.trim().toLowerCase();
    return (subject, key = this.by === 'site' ? this.keyOf(subject) : undefined) => {
      const location = [subject.file ?? subject.package, subject.line, subject.column].filter(
        (part) => part !== null,
      );
      return [subject.function, location.join(':'), this.textOf(key)].some((text) =>
        text?.toLowerCase().includes(wanted),
      );
    };
  }
}
