// A Vitest reporter for CI. It keeps each failure in a file, which .ci/run prints last, where it cannot scroll away.
import { appendFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import type { SerializedError } from 'vitest';
import type { Reporter, TestModule } from 'vitest/node';

const LONGEST_MESSAGE = 400;

export class FailureLog implements Reporter {
  constructor(private readonly path: string) {}

  onTestRunEnd(modules: readonly TestModule[], unhandled: readonly SerializedError[]): void {
    this.#add('FAILED outside any test', unhandled);
    for (const module of modules) {
      const file = module.relativeModuleId;
      for (const suite of [module, ...module.children.allSuites()])
        this.#add(`FAILED ${file}`, suite.errors());
      for (const test of module.children.allTests()) {
        const { state, errors = [] } = test.result();
        const outcome = state === 'failed' ? 'FAILED' : 'Passed only on a second try:';
        if (state === 'failed' || test.diagnostic()?.flaky)
          this.#add(`${outcome} ${file} > ${test.fullName}`, errors);
      }
    }
  }

  #add(title: string, errors: readonly SerializedError[]): void {
    if (errors.length === 0) return;
    const [{ message, stack = '' }] = errors;
    const where = /test\/\S+:\d+/.exec(stack)?.[0] ?? '';
    const text = stripVTControlCharacters(message).slice(0, LONGEST_MESSAGE);
    appendFileSync(this.path, `${title} (Node ${process.versions.node})\n  ${where} ${text}\n`);
  }
}
