// V8 splits a loop's samples among the functions that it inlined, differently in each tier. No split may move a finding.
import { describe, expect, test } from 'vitest';
import { findingsOf } from '../../../src/analysis/findings/findings';
import { SiteTable } from '../../../src/analysis/shares/call-sites';
import { select } from '../../../src/analysis/shares/selection';
import { flatten, restore } from '../../../src/html/contents';
import { withText } from '../../../src/html/page-text';
import { drawStream, fileOf, read } from '../../support/drawn';

const FILE = '/srv/app.js';

/** In `drawing`, a frame such as `find#test(` stands at that text of `source`, in the function `find`. */
function findingsIn(
  source: string,
  drawing: string,
  { hasSource = true, hide = undefined as string[] | undefined } = {},
) {
  const placed = drawing.replace(/([\w()]*)#(\S+)/g, (_, name: string, text: string) => {
    expect(source).toContain(text);
    const before = source.slice(0, source.indexOf(text)).split('\n');
    return `${name}:${before.length}:${before.at(-1)!.length + 1}@${FILE}`;
  });
  const data = read(fileOf(drawStream(placed, {}, hasSource ? { [FILE]: source } : {})));
  return findingsOf(new SiteTable(select(data, { hide }))).findings;
}

const firstIn = (source: string, drawing: string) => findingsIn(source, drawing)[0].site.text;

describe.each([
  [5, 95],
  [50, 50],
  [95, 5],
])('with %i samples in the loop and %i in what it calls', (inLoop, inCallee) => {
  const dedupe = `function dedupe(rows) {
    return rows.filter((row, at) =>
      rows.findIndex((other) => isSame(other, row)) === at);
  }
  const isSame = (a, b) => a.id === b.id;
  dedupe(all);`;
  const search = '#dedupe(all) > dedupe#filter( > builtin/filter > (2)#findIndex(';

  test.each([' > builtin/findIndex', ''])("an array's method, with the frame '%s'", (frame) => {
    const drawing = `${search}${frame} x${inLoop}\n${search}${frame} > (3)#isSame(other > isSame#id x${inCallee}`;
    expect(firstIn(dedupe, drawing)).toBe('rows.findIndex((other) => isSame(other, row))');
  });

  test.each(['StringToLowerCaseIntl', 'LoadIC_Megamorphic', 'StringEqual'])(
    'the same, if the callback runs %s',
    (builtin) => {
      const drawing = `${search} x${inLoop}\n${search} > (3)#other, > builtin/${builtin} x${inCallee} builtin`;
      expect(firstIn(dedupe, drawing)).toMatch(/^rows\.findIndex/);
    },
  );

  const helper = `function first(list, test) {
    for (const item of list) if (test(item)) return item;
  }
  function weigh(id) { return first(parts, (one) => one.key === id).weight; }
  for (const id of ids) weigh(id);`;
  const ownSearch = `#weigh(id); > weigh#first(parts > first#item x${inLoop}
    #weigh(id); > weigh#first(parts > first#test(item > (4)#key x${inCallee}`;

  test("the call to a helper of the user's that loops over a callback", () => {
    expect(firstIn(helper, ownSearch)).toMatch(/^first\(parts/);
  });

  test('the same, without the source', () => {
    expect(findingsIn(helper, ownSearch, { hasSource: false })[0].site).toMatchObject({
      function: 'weigh',
      hits: 100,
    });
  });

  test('the call to a function that loops over small methods', () => {
    const source = `const overlaps = (a, b) => a.start < b.end;
    function clashes(one) { for (const other of all) if (overlaps(one, other)) return true; }
    while (next()) clashes(booking);`;
    const drawing = `#clashes(booking > clashes#other x${inLoop}
      #clashes(booking > clashes#overlaps(one > overlaps#start x${inCallee}`;
    expect(firstIn(source, drawing)).toBe('clashes(booking)');
  });
});

test('a callback that calls something costly is the answer itself', () => {
  const source = "days.map((day) => day.toLocaleDateString('en'));";
  const drawing = '#map( x5\n#map( > (1)#toLocale > native/DateFormat x95 native';
  expect(firstIn(source, drawing)).toBe("day.toLocaleDateString('en')");
});

test('a small builtin in a function with a name is the answer itself', () => {
  const source = 'function has(word) { return book.toLowerCase().includes(word); }\nwords.forEach(has);';
  const drawing = '#forEach( x2\n#forEach( > has#toLower > builtin/StringToLowerCaseIntl x98 builtin';
  expect(firstIn(source, drawing)).toBe('book.toLowerCase()');
});

test('the call to a hidden function is not taken for a cheap statement', () => {
  const source = 'const price = () => compute(3);\nitems.forEach(price);';
  const [{ site }] = findingsIn(source, '#forEach( > price#compute > compute:1 x100', { hide: ['compute'] });
  expect(site.text).toBe('compute(3)');
});

test('the inner of two calls to a helper that loops, not the line that they share', () => {
  const source = `function each(list, visit) { for (const item of list) visit(item); }
    each(accounts, (account) =>
      each(payments, (payment) => payment.to === account));`;
  const outer = '#each(accounts > each#visit(item';
  const drawing = `${outer} x1
    ${outer} > (2)#each(payments > each#const x20
    ${outer} > (2)#each(payments > each#visit(item > (3)#=== x79`;
  expect(firstIn(source, drawing)).toMatch(/^each\(payments/);
});

test('one stack with a callback on it twice does not make it a recursion', () => {
  const drawing = '#find( > (1)#=== x99\n#find( > (1)#=== > (1)#=== x1';
  const slow = '#find( > (1)#has( > builtin/FindOrderedHashSetEntry x200 builtin';
  expect(firstIn('all.find((one) => seen.has(one) === true);', `${drawing}\n${slow}`)).toMatch(/^all\.find/);
});

test('a recursion is a loop', () => {
  const source = `const ways = (n) => (n < 2 ? 1 : ways(n - 1) + ways(n - 2));
    function answer(n) { return ways(n); }
    for (const n of sizes) answer(n);;`;
  const drawing = '#answer(n);; > answer#ways(n); > ways#ways(n > ways#< x100';
  expect(firstIn(source, drawing)).toBe('ways(n)');
});

test('the call in the loop of a function that runs once, and not that function', () => {
  const source = 'const area = (s) => s.w * s.h;\nfunction main() { for (const s of all) area(s); }\nmain();';
  expect(firstIn(source, '#main(); > main#const x20\n#main(); > main#area(s) > area#* x80')).toBe('area(s)');
});

describe('loops in a function that runs once', () => {
  const source = (call: string) => `function main() {
    for (const a of all) for (const b of all)
      if (a.x < b.x) pairs++;
  }\n${call};;`;
  const textsUnder = (call: string) => {
    const drawing = ['const x20', '< x50', 'pairs x30'].map((end) => `#${call};; > main#${end}`).join('\n');
    return findingsIn(source(call), drawing).map(({ site }) => site.text);
  };

  test('are named by their lines, each once, if the call has nothing to change', () => {
    expect(textsUnder('main()')).toEqual(['if (a.x < b.x)', 'for (const a of all)']);
  });

  test('are named by the call if it has arguments', () => {
    expect(textsUnder('main(all)')).toEqual(['main(all)']);
  });
});

describe('a function whose time is in its steps', () => {
  const steps = `function ranking() {
    return Object.entries(sales).map((pair) => pair[1].toFixed(2)).sort();
  }\n`;
  const drawing = (entries: number) => `#ranking(); > ranking#entries > builtin/entries x${entries} builtin
    #ranking(); > ranking#map( > (2)#toFixed > native/ToFixed x33 native
    #ranking(); > ranking#sort( > builtin/sort x32 builtin`;

  test('is named by its call in a loop, with the steps inside', () => {
    const [{ site, inside }] = findingsIn(`${steps}while (more()) ranking();`, drawing(35));
    expect([site.text, ...inside!.map(({ hits }) => hits)]).toEqual(['ranking()', 35, 33, 32]);
  });

  test('but not if one step stands out, or if it runs once', () => {
    expect(firstIn(`${steps}while (more()) ranking();`, drawing(60))).toBe('Object.entries(sales)');
    expect(firstIn(`${steps}ranking();`, drawing(35))).toBe('Object.entries(sales)');
  });
});

test('a page knows what loops, though it holds no source', () => {
  const source = 'all.find((one) => isSame(one));';
  const stream = drawStream(`:1:5@${FILE} > (1):1:19@${FILE} x9`, {}, { [FILE]: source });
  const { data } = restore(flatten(withText({ data: read(fileOf(stream)) }, 'none'), undefined));
  expect(data.sites.map((site) => [site.text(), site.repetition()])).toEqual([
    [null, 'iterates'],
    [null, 'none'],
  ]);
});
