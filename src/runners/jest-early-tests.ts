// Jest 29 starts all of a file's concurrent tests before any other, a few at a time, and replaces the `fn` of each with
// a function that gives its promise. Their events come later, and tell only how long Jest then had to wait.
import { isPromise } from 'node:util/types';
import { TestOutcome } from '../profile/records';
import { type CircusState, type CircusTest, namesOf, testsIn } from './jest-circus';
import type { TestLog } from './test-log';
import type { TestRun } from './test-run';
import { quietly, watch } from './watch';

export class EarlyTests {
  readonly #runs = new Map<CircusTest, TestRun | undefined>();
  /** The tests that wait for a free place, in Jest's order. */
  readonly #queue: CircusTest[] = [];
  #freePlaces = 0;

  constructor(
    private readonly log: TestLog,
    private readonly file: () => TestRun,
  ) {}

  has(test: CircusTest): boolean {
    return this.#runs.has(test);
  }

  /** Later versions of Jest never replace `fn`. */
  watch({ rootDescribeBlock, maxConcurrency }: CircusState): void {
    this.#freePlaces = maxConcurrency;
    for (const test of testsIn(rootDescribeBlock).filter(({ concurrent }) => concurrent)) {
      const stop = watch(test, 'fn', {
        onWrite: (_, fn: () => unknown) => {
          stop();
          // Anything else might be the test's own code, which we must not call.
          if (String(fn) === '() => promise') this.#add(test, fn());
        },
      });
    }
  }

  #add(test: CircusTest, promise: unknown): void {
    if (!isPromise(promise)) return;
    this.#runs.set(test, undefined);
    this.#queue.push(test);
    this.#beginNext();
    // Jest has marked a rejection as handled already.
    const endAs = (outcome: TestOutcome) => () => quietly(() => this.#end(test, outcome));
    promise.then(endAs(TestOutcome.passed), endAs(TestOutcome.failed));
  }

  #end(test: CircusTest, outcome: TestOutcome): void {
    const run = this.#runs.get(test);
    if (!run) return;
    this.log.end(run, { outcome });
    this.#freePlaces++;
    this.#beginNext();
  }

  /** Their async work cannot be followed, as nothing tells us when their own code has the thread. */
  #beginNext(): void {
    const test = this.#freePlaces > 0 && this.file().isOpen ? this.#queue.shift() : undefined;
    if (!test) return;
    this.#freePlaces--;
    this.#runs.set(test, this.log.beginTest(this.file(), namesOf(test), false));
  }
}
