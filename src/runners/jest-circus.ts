// What we read of the tests and events of jest-circus, which is Jest's own runner.

interface CircusBlock {
  readonly name: string;
  /** The root has none. */
  readonly parent?: CircusBlock;
  readonly children: readonly (CircusBlock | CircusTest)[];
}

export interface CircusTest {
  readonly name: string;
  readonly parent: CircusBlock;
  readonly concurrent?: boolean;
  readonly errors: readonly unknown[];
}

export interface CircusEvent {
  readonly name: string;
  readonly test?: CircusTest;
}

export interface CircusState {
  readonly rootDescribeBlock: CircusBlock;
  readonly maxConcurrency: number;
}

/** The names of the blocks around a test, outermost first, and its own. */
export function namesOf({ name, parent }: CircusTest | CircusBlock): string[] {
  return parent ? [...namesOf(parent), name] : [];
}

export function testsIn({ children }: CircusBlock): CircusTest[] {
  return children.flatMap((child) => ('children' in child ? testsIn(child) : child));
}
