// The one checker of what users pass as options. It loads in the profiled process, and in the page.
import { ProfilerError } from './errors';

/** The form of a value, in JSON Schema's words. */
export interface Shape {
  readonly type: 'string' | 'number' | 'integer' | 'boolean' | 'array' | 'object';
  readonly enum?: readonly string[];
  readonly items?: Shape;
}

export interface Rule {
  /** Completes the sentence "The option must be …". */
  readonly expected: string;
  readonly accepts: (value: unknown) => boolean;
  /** For callers that write JSON. By default, a string. */
  readonly shape?: Shape;
  /** Set if the value may be a secret, which an error must not repeat. */
  readonly isSecret?: boolean;
}

/** A rule for each key of an options object. */
export type Rules<Options> = { readonly [Key in keyof Options]-?: Rule };

export function optionError(message: string): ProfilerError {
  return new ProfilerError('ERR_PROFILER_INVALID_OPTION', message);
}

/** Neither null nor an array. */
export function isObject(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const BOOLEAN: Rule = {
  expected: 'true or false',
  accepts: (value) => typeof value === 'boolean',
  shape: { type: 'boolean' },
};

export const PATH: Rule = {
  expected: 'a file name',
  accepts: (value) => typeof value === 'string' && /^[^\0]+$/.test(value),
};

export function textRule(expected: string, form = /^/): Rule {
  return { expected, accepts: (value) => typeof value === 'string' && form.test(value) };
}

export function oneOf(values: readonly string[]): Rule {
  return {
    expected: values.map((one) => `"${one}"`).join(' or '),
    accepts: (value) => values.includes(value as string),
    shape: { type: 'string', enum: values },
  };
}

export function numberFrom(least: number, most = Infinity): Rule {
  return {
    expected: `a number from ${least} ${most === Infinity ? 'up' : `to ${most}`}`,
    accepts: (value) => typeof value === 'number' && value >= least && value <= most,
    shape: { type: 'number' },
  };
}

export function wholeNumberFrom(least: number, most = Infinity): Rule {
  const { expected, accepts } = numberFrom(least, most);
  return {
    expected: expected.replace('number', 'whole number'),
    accepts: (value) => Number.isSafeInteger(value) && accepts(value),
    shape: { type: 'integer' },
  };
}

export function listOf({ expected, accepts, shape = { type: 'string' } }: Rule): Rule {
  return {
    expected: `a list of one or more items, each ${expected}`,
    accepts: (value) => Array.isArray(value) && value.length > 0 && value.every((item) => accepts(item)),
    shape: { type: 'array', items: shape },
  };
}

/** A value as an error repeats it. This runs none of the program's code, as `String` would for an object. */
export function shown(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'an array' : 'an object';
  return String(value);
}

/** `subject` begins the error: an option, a flag or a variable. `typed` is the text that the value was read from. */
export function checkValue(subject: string, value: unknown, rule: Rule, typed = value): void {
  if (rule.accepts(value)) return;
  // "An array" would not say what is wrong with a list.
  const isRepeated = !rule.isSecret && (typeof typed !== 'object' || typed === null);
  throw optionError(`${subject} must be ${rule.expected}${isRepeated ? `, not ${shown(typed)}` : ''}.`);
}

/**
 * Throws unless `options` is an object whose every key has a rule, and whose every value passes it or is undefined.
 * `parent` is the option that holds this object, if it is nested in another.
 */
export function checkOptions<Options>(
  options: unknown,
  rules: Rules<Options>,
  parent?: string,
): asserts options is Options {
  const byName = new Map<string, Rule>(Object.entries(rules));
  const isSecret = [...byName.values()].some((rule) => rule.isSecret);
  const nameOf = (key: string) => JSON.stringify(parent ? `${parent}.${key}` : key);
  checkValue(parent ? `The option "${parent}"` : 'The options', options, {
    expected: 'an object',
    accepts: isObject,
    isSecret,
  });
  const unknown = Object.keys(options as object).find((key) => !byName.has(key));
  if (unknown !== undefined) {
    // A secret may have been put where a key belongs.
    const name = isSecret && !/^\w{1,30}$/.test(unknown) ? 'of that name' : nameOf(unknown);
    throw optionError(`There is no option ${name}. The options are ${[...byName.keys()].join(', ')}.`);
  }
  for (const [key, rule] of byName) {
    const value = (options as Record<string, unknown>)[key];
    if (value !== undefined) checkValue(`The option ${nameOf(key)}`, value, rule);
  }
}
