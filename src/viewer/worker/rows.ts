// Assigns every frame of a profile to a row. The views share these rows, so that one view can link to another.
import { type GroupBy, groupFrames, type Grouping, type RowSubject } from '../../analysis/shares/grouping';
import { type Category, categoryOf } from '../../html/activity';
import { SourceText } from '../../html/source-lines';
import { KIND_LABELS } from '../../phrases/kinds';
import { NONE, type ProfileData } from '../../profile/model';
import { type Names, shown } from '../names';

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
  #searchedTexts: string[] | undefined;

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

  /** For rows that are sites: a frame of each site. */
  framesOfSites(): Int32Array {
    const frames = new Int32Array(this.data.sites.length);
    this.frameOfKey.forEach((frame, key) => {
      if (this.siteOf(key) !== NONE) frames[this.siteOf(key)] = frame;
    });
    return frames;
  }

  /** The code of a site or a line. */
  textOf(key: number | undefined): string | null {
    const { sites, frames } = this.data;
    if (this.by !== 'line' || key === undefined) return sites[this.siteOf(key)]?.text() ?? null;
    const site = frames.site[this.frameOfKey[key]];
    const source = site === NONE ? undefined : SourceText.of(sites, site);
    return source?.codeOn(source.lineOf(sites[site])) || null;
  }

  categoryOf(key: number): Category {
    const { functions, frames } = this.data;
    return (this.#categories[key] ??= categoryOf(functions[frames.function[this.frameOfKey[key]]]));
  }

  /** 1 for each frame of the row. */
  framesOf(key: number): Uint8Array {
    return Uint8Array.from(this.keyOfFrame, (one) => Number(one === key));
  }

  /** All that the page shows of a row, in lower case, with its whole name where that is shown cut short. */
  #searchedTextOf(subject: RowSubject, key: number | undefined, names: Names): string {
    const texts = [this.textOf(key), subject.function].map((text) => shown(text ?? ''));
    return [...texts, names.title(subject), names.location(subject)].join('\n').toLowerCase();
  }

  /** Whether a row holds what `wantedBy` gave. A kind of work, as Findings words it, matches its frames too. */
  matches(subject: RowSubject, wanted: string, names: Names, key = this.keyOf(subject)): boolean {
    const text =
      key === undefined
        ? this.#searchedTextOf(subject, key, names)
        : ((this.#searchedTexts ??= this.subjects.map(() => ''))[key] ||= this.#searchedTextOf(
            subject,
            key,
            names,
          ));
    const kind = (KIND_LABELS as Record<string, string | undefined>)[subject.kind];
    return text.includes(wanted) || kind?.toLowerCase() === wanted;
  }

  /** 1 for each row that matches. */
  matching(wanted: string, names: Names): Uint8Array {
    return Uint8Array.from(this.subjects, (subject, key) =>
      Number(this.matches(subject, wanted, names, key)),
    );
  }
}
