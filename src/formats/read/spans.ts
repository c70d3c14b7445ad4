// Reads the spans that samples carry. In a stream, a span is a label set of its own. Here the two become two columns.
import type { LabelSet, Stream } from '../../profile/model';
import { RecordType } from '../../profile/records';
import { ID_WORDS, spanNameAt, type SpanTable } from '../../profile/traces';
import { interned } from '../../wire/v8-stacks';
import { checkCount } from '../refusals';
import type { ByteReader } from './byte-reader';

const NO_LABELS: LabelSet = new Map();

class SpanTableBuilder {
  rows = 1;
  #ids = new Uint32Array(ID_WORDS);
  #name = new Uint32Array(1);
  readonly #names = new Map([['', 0]]);

  /** Reads a span's ids. `nameAfter` is called when they have been read. */
  add(body: ByteReader, nameAfter: () => string): number {
    checkCount(body.input, 'spans', this.rows);
    if (this.rows === this.#name.length) [this.#ids, this.#name] = [doubled(this.#ids), doubled(this.#name)];
    const bytes = body.take(4 * ID_WORDS);
    for (let word = 0; word < ID_WORDS; word++)
      this.#ids[ID_WORDS * this.rows + word] = bytes.readUInt32BE(4 * word);
    const name = nameAfter();
    if (!this.#names.has(name)) this.#names.set(name, this.#names.size);
    this.#name[this.rows] = this.#names.get(name)!;
    return this.rows++;
  }

  finish(): SpanTable | undefined {
    if (this.rows === 1) return undefined;
    const [ids, name] = [this.#ids.slice(0, ID_WORDS * this.rows), this.#name.slice(0, this.rows)];
    return { ids, name, names: [...this.#names.keys()] };
  }
}

function doubled(column: Uint32Array): Uint32Array<ArrayBuffer> {
  const longer = new Uint32Array(2 * column.length);
  longer.set(column);
  return longer;
}

export class DecodedSpans {
  readonly #names: string[] = [];
  readonly #spans = new SpanTableBuilder();
  readonly #renames = new SpanTableBuilder();
  /** By the id of a label set: its row of spans. */
  readonly #rowOfSet = [0];

  /** A span adds to `labelSets` the set that it shares its labels with. */
  constructor(private readonly labelSets: LabelSet[]) {}

  get count(): number {
    return this.#spans.rows - 1;
  }

  /** Returns false for a record of another kind. */
  read(type: number, body: ByteReader): boolean {
    if (type === RecordType.spanName) checkCount(body.input, 'names', this.#names.push(body.text()));
    else if (type === RecordType.span) this.#readSpan(body);
    else if (type === RecordType.spanRenamed) this.#renames.add(body, () => body.text());
    else return false;
    return true;
  }

  /** Gives each table the column `span`. Call it while their label sets still have the stream's own ids. */
  finish(
    tables: readonly ({ readonly labelSet?: Uint32Array } | undefined)[],
  ): Pick<Stream, 'spans' | 'renames'> {
    const [spans, renames] = [this.#spans.finish(), this.#renames.finish()];
    for (const table of spans ? tables : []) {
      if (table?.labelSet)
        Object.assign(table, { span: table.labelSet.map((id) => this.#rowOfSet[id] ?? 0) });
    }
    return { ...(spans && { spans }), ...(renames && { renames }) };
  }

  #readSpan(body: ByteReader): void {
    const labels = this.labelSets[body.optionalId('label set', this.labelSets.length) - 1] ?? NO_LABELS;
    const name = this.#names[body.id('span name', this.#names.length) - 1];
    while (this.#rowOfSet.length <= this.labelSets.length) this.#rowOfSet.push(0);
    this.#rowOfSet.push(this.#spans.add(body, () => name));
    this.labelSets.push(labels);
  }
}

const keyOf = ({ ids }: SpanTable, row: number) => ids.subarray(ID_WORDS * row, ID_WORDS * (row + 1)).join();

/** By the ids of each span that was renamed: its last name. */
function lastNamesIn(streams: readonly Stream[]): Map<string, string> {
  const lastNames = new Map<string, string>();
  for (const { renames } of [...streams].sort((a, b) => (a.part ?? 0) - (b.part ?? 0))) {
    for (let row = 1; renames && row < renames.name.length; row++)
      lastNames.set(keyOf(renames, row), spanNameAt(renames, row));
  }
  return lastNames;
}

function renamed(spans: SpanTable, lastNames: ReadonlyMap<string, string>): SpanTable {
  if (lastNames.size === 0) return spans;
  const rowOfName = new Map(spans.names.map((name, row) => [name, row]));
  const name = spans.name.map((old, row) => {
    const last = lastNames.get(keyOf(spans, row));
    return last === undefined ? old : interned(rowOfName, last, () => rowOfName.size);
  });
  return { ids: spans.ids, name, names: [...rowOfName.keys()] };
}

/**
 * Gives spans the names that they ended with, whichever stream says so. A span may be renamed several parts after it was
 * sampled, and an object that it allocated is listed again in each part for as long as it lives.
 */
export function withLastSpanNames(streams: readonly Stream[]): Stream[] {
  const lastNames = lastNamesIn(streams);
  return streams.map((stream) => {
    if (!stream.spans && !stream.renames) return stream;
    const { spans } = stream;
    return { ...stream, renames: undefined, ...(spans && { spans: renamed(spans, lastNames) }) };
  });
}
