/** A function of the program's, or a wrapper for one, whose signature we do not know. */
export type AnyFunction = (this: unknown, ...args: unknown[]) => unknown;
