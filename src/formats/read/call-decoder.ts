import { plural } from '../../base/numbers';
import { CallFlag, RecordType, WEIGHT_UNIT } from '../../profile/records';
import { checkCount, damaged, LIMITS, tooLarge, tooNew } from '../refusals';
import type { ByteReader } from './byte-reader';

/** A call as its record has it. Times are in microseconds. */
export interface DecodedCall {
  readonly context: number;
  /** An index into `DecodedCalls.names`. */
  readonly name: number;
  readonly parentContext: number;
  readonly depth: number;
  readonly start: number;
  readonly end: number;
  readonly duration: number;
  readonly isCaptured: boolean;
  readonly weight: number;
  /** Pairs of start and end. */
  readonly waits: readonly number[];
  /** Triples: the number of an await, the first wait that it covers, and one past the last. */
  readonly resumptions: readonly number[];
}

export interface DecodedName {
  readonly text: string;
  open: number;
  /** The name's durations records, in order, each positioned after the name's id. */
  readonly batches: ByteReader[];
}

const NOTHING: readonly number[] = [];
const KNOWN_FLAGS = CallFlag.ended + CallFlag.clocked + CallFlag.captured;

/**
 * A call may be written three times: while it is open, as it ends, and beside a later captured call. The record that
 * scores highest here is kept.
 */
function completeness({ end, weight, isCaptured }: DecodedCall): number {
  return Number(!Number.isNaN(end)) + Number(weight > 0) + 2 * Number(isCaptured);
}

/** The records of one stream's tracked calls. */
export class DecodedCalls {
  readonly names: DecodedName[] = [];
  readonly byContext = new Map<number, DecodedCall>();
  /** The stream's own stack ids, by the number of the await. */
  readonly awaitStacks = new Map<number, number>();
  readonly ownFolders = new Set<string>();
  /** Records of single calls and their awaits, each with how many names or stacks were defined before it. */
  readonly #unread: { type: number; body: ByteReader; defined: number }[] = [];
  #waits = 0;

  constructor(private readonly input: string) {}

  /** `stacks` is the number of stacks defined so far. Returns false for a record that is not about tracked calls. */
  read(type: number, body: ByteReader, stacks: number): boolean {
    switch (type) {
      case RecordType.callName:
        checkCount(this.input, 'names', this.names.push({ text: body.text(), open: 0, batches: [] }));
        return true;
      case RecordType.durations:
        this.names[this.#name(body)].batches.push(body);
        return true;
      case RecordType.openCalls:
        while (body.remaining > 0) this.names[this.#name(body)].open = body.uint();
        return true;
      case RecordType.calls:
        this.#unread.push({ type, body, defined: this.names.length });
        return true;
      case RecordType.awaits:
        this.#unread.push({ type, body, defined: stacks });
        return true;
      case RecordType.ownFolder:
        checkCount(this.input, 'folders', this.ownFolders.add(body.text()).size);
        return true;
      default:
        return false;
    }
  }

  /**
   * Fills `byContext` and `awaitStacks`. This is a separate step because it is by far the slowest, and many reports
   * do not need it.
   */
  readSingleCalls(): void {
    for (const { type, body, defined } of this.#unread.splice(0)) {
      while (body.remaining > 0) {
        if (type === RecordType.calls) this.#add(this.#readCall(body, defined));
        else this.awaitStacks.set(body.uint(), body.optionalId('stack', defined));
      }
      checkCount(this.input, 'waits', this.awaitStacks.size);
    }
  }

  #name(body: ByteReader, names = this.names.length): number {
    return body.id('name', names) - 1;
  }

  #add(call: DecodedCall): void {
    const earlier = this.byContext.get(call.context);
    if (!earlier || completeness(call) >= completeness(earlier)) this.byContext.set(call.context, call);
    checkCount(this.input, 'calls', this.byContext.size);
  }

  #readCall(body: ByteReader, names: number): DecodedCall {
    const flags = body.uint();
    if (flags > KNOWN_FLAGS) throw tooNew(this.input, `it holds a call of an unknown sort (${flags})`);
    const hasEnded = (flags & CallFlag.ended) !== 0;
    const isClocked = (flags & CallFlag.clocked) !== 0;
    if (flags !== 0 && !hasEnded) throw damaged(this.input, 'a call that is still open has an outcome');
    const context = body.uint();
    if (context === 0) throw damaged(this.input, 'a call has no context id');
    const [name, parentContext, depth, start] = [
      this.#name(body, names),
      body.uint(),
      body.uint(),
      body.int(),
    ];
    const end = hasEnded ? start + body.uint() : NaN;
    const duration = hasEnded ? body.uint() / 1000 : NaN;
    if (duration > end - start + 1)
      throw damaged(this.input, 'a call takes longer than from its start to its end');
    const weight = isClocked ? body.uint() / WEIGHT_UNIT : 0;
    if (isClocked && weight < 1) throw damaged(this.input, 'a clocked call stands for less than itself');
    const waits = isClocked ? this.#readWaits(body, start, end) : NOTHING;
    const resumptions = isClocked ? this.#readResumptions(body, waits.length / 2) : NOTHING;
    const isCaptured = (flags & CallFlag.captured) !== 0;
    return {
      context,
      name,
      parentContext,
      depth,
      start,
      end,
      duration,
      isCaptured,
      weight,
      waits,
      resumptions,
    };
  }

  #logLength(body: ByteReader): number {
    const count = body.uint();
    if (count > body.remaining) throw damaged(this.input, "a call's waits run past the end of its record");
    if (count > LIMITS.waitsOfCall)
      throw tooLarge(this.input, `one call in it has over ${plural(LIMITS.waitsOfCall, 'wait')}`);
    return count;
  }

  #readWaits(body: ByteReader, start: number, end: number): readonly number[] {
    const count = this.#logLength(body);
    if (count === 0) return NOTHING;
    checkCount(this.input, 'waits', (this.#waits += count));
    let time = start;
    const times: number[] = [];
    while (times.length < 2 * count) times.push((time += body.uint()));
    if (time > end) throw damaged(this.input, 'a wait ends after its call');
    return times;
  }

  #readResumptions(body: ByteReader, waits: number): readonly number[] {
    const count = this.#logLength(body);
    if (count === 0) return NOTHING;
    const values: number[] = [];
    while (values.length < 3 * count) values.push(body.uint());
    for (let at = 0; at < values.length; at += 3) {
      if (values[at + 1] >= values[at + 2] || values[at + 2] > waits)
        throw damaged(this.input, 'an await covers waits that its call does not have');
    }
    return values;
  }
}
