// What a thread loads once it is known to run tests.
export { timeJest } from './jest';
export { timeNodeTest } from './node-test';
export { timeVitest } from './vitest';
