// Decodes a stream's records of the thread pool's work.
import { POOL_TOTALS, type PoolWork } from '../../profile/pool';
import { checkCount } from '../refusals';
import type { ByteReader } from './byte-reader';

export class DecodedPool {
  #threads = 0;
  #instants = 0;
  readonly #rows = {
    timeMicros: [] as number[],
    spanMicros: [] as number[],
    stack: [] as number[],
    labelSet: [] as number[],
    instants: [] as number[],
    jobs: [] as number[],
    queuedMicros: [] as number[],
    runningMicros: [] as number[],
    aheadMicros: [] as number[],
    skippedJobs: [] as number[],
  };

  /** `stacks` and `labelSets` are how many have been defined so far. */
  read(body: ByteReader, stacks: number, labelSets: number): void {
    const rows = this.#rows;
    this.#threads = Math.max(this.#threads, body.uint());
    while (body.remaining > 0) {
      checkCount(body.input, 'samples', rows.timeMicros.push(body.uint()));
      rows.spanMicros.push(body.uint());
      rows.stack.push(body.optionalId('stack', stacks) - 1);
      rows.labelSet.push(body.optionalId('label set', labelSets));
      const instants = body.uint();
      rows.instants.push(instants);
      this.#instants += instants;
      for (const total of POOL_TOTALS) rows[total].push(instants === 0 ? body.uint() : 0);
    }
    checkCount(body.input, 'instants', this.#instants);
  }

  /** As for samples, `stack` holds the stream's own ids minus one, and `labelSet` its own ids. */
  finish(): PoolWork | undefined {
    const rows = this.#rows;
    if (rows.stack.length === 0) return undefined;
    return {
      threads: this.#threads,
      rows: {
        timeMicros: new Float64Array(rows.timeMicros),
        spanMicros: new Float64Array(rows.spanMicros),
        stack: new Int32Array(rows.stack),
        labelSet: new Uint32Array(rows.labelSet),
        instants: new Float64Array(rows.instants),
        jobs: new Float64Array(rows.jobs),
        queuedMicros: new Float64Array(rows.queuedMicros),
        runningMicros: new Float64Array(rows.runningMicros),
        aheadMicros: new Float64Array(rows.aheadMicros),
        skippedJobs: new Float64Array(rows.skippedJobs),
      },
    };
  }
}
