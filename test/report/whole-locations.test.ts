// A terminal can open a location only if it stands whole on one line.
import { expect, test } from 'vitest';
import { topFrame } from '../../src/attach/top-frame';
import { locationOf } from '../../src/phrases/sites';
import { Terminal } from '../../src/report/terminal';
import { draw } from '../support/drawn';

const terminalOf = (columns: number) => new Terminal({}, { COLUMNS: String(columns) }, '/srv');

test('a sentence does not wrap at the spaces in a location', () => {
  const terminal = terminalOf(20);
  const location = locationOf({ file: '/srv/my own lib/a b.js', line: 3, column: 5 }, terminal);
  expect(terminal.wrap(`Called from (${location}) and so on.`)).toEqual([
    'Called from',
    '(my own lib/a b.js:3:5)',
    'and so on.',
  ]);
});

test('top shortens a call before it cuts a location', () => {
  const path = `${'folder/'.repeat(7)}a.js`;
  const data = draw(`${'long'.repeat(20)}:3:5@/srv/${path} x500`);
  const options = { title: '', from: 0, to: Date.now(), notes: [], mostRows: 5, mostLines: 20 };
  expect(topFrame(data, options, terminalOf(100)).at(-1)).toMatch(new RegExp(` ${path}:3:5  in long\\w+…$`));
});
