// The analysis words its advice for the terminal. On the page, a flag that has a view of its own becomes a link.
import { capitalized } from '../base/capitalized';
import type { State } from './state';

export interface Part {
  readonly text: string;
  readonly link?: State;
}

const LINKS = new Map<string, Part>([
  ['The CPU clock (--clock cpu)', { text: 'The CPU clock', link: { clock: 'cpu' } }],
  ['--kind gc', { text: 'Filtering to it', link: { kind: 'gc' } }],
  ['--kind blocked', { text: 'Filtering to it', link: { kind: 'blocked' } }],
  ['--kind kernel', { text: 'Filtering to it', link: { kind: 'kernel' } }],
  ['--from leaves', { text: 'A range of time leaves' }],
  ['--hide', { text: 'In a terminal, profiler report --hide' }],
  ['--tree top-down', { text: 'the flame graph', link: { view: 'flame' } }],
  ['--by function', { text: 'the table of functions', link: { view: 'functions', by: undefined } }],
  ['--node-frames', { text: 'the findings with Node’s code', link: { view: 'findings', nodeFrames: true } }],
  ['--duration', { text: 'a range of durations', link: { view: 'calls' } }],
]);
const FLAG = new RegExp(`(?<=^| )(${[...LINKS.keys()].join('|').replace(/[()]/g, '\\$&')})(?=[ .]|$)`);

export function withLinks(sentences: string): Part[] {
  const pieces = sentences.replace(/`(profiler [^`]*)`/g, '$1').split(FLAG);
  return pieces.map((text, at) => {
    const part = at % 2 === 1 ? LINKS.get(text)! : { text };
    const startsSentence = at % 2 === 1 && /(?:^|\. )$/.test(pieces[at - 1]);
    return startsSentence ? { ...part, text: capitalized(part.text) } : part;
  });
}
