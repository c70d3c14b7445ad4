import { NONE } from '../../profile/model';
import { RecordType, TestOutcome } from '../../profile/records';
import { checkCount, damaged } from '../refusals';
import type { ByteReader } from './byte-reader';

/** A run of a test or of a test file, as its records have it. Times are in microseconds. */
export interface DecodedTest {
  /** An earlier index, or NONE for a file. */
  readonly within: number;
  readonly depth: number;
  readonly name: string;
  start: number;
  /** Infinity if it has no end. */
  end: number;
  outcome: TestOutcome | null;
  tries: number;
  /** If its async work was followed: pairs of start and end, between which every sample is its own. */
  stretches?: number[];
}

/** Only `node:test` nests tests. The limit bounds the work of reading. */
const DEEPEST = 100;

/** The records of one stream's tests. */
export class DecodedTests {
  readonly runs: DecodedTest[] = [];

  /** Returns false for a record that is not about tests. */
  read(type: number, body: ByteReader): boolean {
    if (type === RecordType.testStart) this.#readStart(body);
    else if (type === RecordType.testEnd) this.#readEnd(body);
    else return false;
    return true;
  }

  #readStart(body: ByteReader): void {
    let within = body.optionalId('test', this.runs.length) - 1;
    if (within !== NONE && this.runs[within].depth === DEEPEST) within = this.runs[within].within;
    const depth = within === NONE ? 0 : this.runs[within].depth + 1;
    const [start, name] = [body.uint(), body.text()];
    const count = this.runs.push({ within, depth, name, start, end: Infinity, outcome: null, tries: 1 });
    checkCount(body.input, 'tests', count);
  }

  #readEnd(body: ByteReader): void {
    const run = this.runs[body.id('test', this.runs.length) - 1];
    const outcome = body.uint();
    run.outcome = Object.values(TestOutcome).find((one) => one === outcome) ?? TestOutcome.failed;
    run.tries = body.uint();
    run.start = body.uint();
    run.end = run.start + body.uint();
    const count = body.uint() - 1;
    if (count < 0) return;
    if (count > body.remaining)
      throw damaged(body.input, "a test's stretches run past the end of its record");
    let time = run.start;
    run.stretches = Array.from({ length: 2 * count }, () => (time += body.uint()));
  }
}
