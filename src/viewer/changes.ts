// How the changes of a diff are marked.
import type { AnyChange } from '../analysis/diff/result';

export const ARROWS = { slower: '▲', faster: '▼', more: '▲', less: '▼' };
const TONES = { slower: 'slower', faster: 'faster', more: 'slower', less: 'faster' };

/** The name of a change's colour in the style sheet. Empty if there is no clear change. */
export const toneOf = ({ change }: AnyChange) => (change ? TONES[change] : '');
