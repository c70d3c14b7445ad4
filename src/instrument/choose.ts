// Finds the function that a target names, or suggests what the user may have meant.
import type { Definition } from './definitions';

const MOST_SUGGESTIONS = 5;

const shown = ({ names }: Definition) => names[0].replace(/^\./, '');

/** The functions of exactly that name, or else the members of that name of any class or object. */
export function definitionsNamed(wanted: string, definitions: readonly Definition[]): Definition[] {
  const name = wanted.replace('.prototype.', '.');
  const exact = definitions.filter(({ names }) => names.includes(name));
  if (exact.length > 0) return exact;
  const members = definitions.filter(({ names }) => names.some((one) => one.endsWith(`.${name}`)));
  const choices = [...new Set(members.map(shown))];
  if (choices.length > 1) throw new Error(`it could be ${listed(choices)}. Give one of those`);
  return members;
}

function listed(names: readonly string[]): string {
  const few = names.slice(0, MOST_SUGGESTIONS);
  if (names.length > few.length) return `${few.join(', ')} or ${names.length - few.length} more`;
  return few.length > 1 ? `${few.slice(0, -1).join(', ')} or ${few.at(-1)}` : few[0];
}

function letterPairs(name: string): Set<string> {
  const padded = `.${name.toLowerCase()}.`;
  return new Set(Array.from({ length: padded.length - 1 }, (_, index) => padded.slice(index, index + 2)));
}

/** Says that no function has that name, and which come nearest. */
export function noSuchFunction(wanted: string, definitions: readonly Definition[]): string {
  const pairs = letterPairs(wanted);
  const similarity = (name: string) => {
    const own = [...letterPairs(name)];
    return (2 * own.filter((pair) => pairs.has(pair)).length) / (own.length + pairs.size);
  };
  const names = [...new Set(definitions.map(shown))];
  const near = names
    .map((name) => ({ name, score: Math.max(similarity(name), similarity(name.replace(/.*\./, ''))) }))
    .filter(({ score }) => score >= 0.45)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_SUGGESTIONS);
  const missing = 'its file defines no function of that name.';
  if (near.length > 0) return `${missing} Did you mean ${listed(near.map(({ name }) => name))}?`;
  return names.length > 0 ? `${missing} You could track ${listed(names)}.` : missing;
}
