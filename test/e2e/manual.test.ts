// Follows the README and each guide as a reader would, in an empty folder with a packed install.
// `-t NAME` follows one page, and SHOW_OUTPUT=1 prints what its commands printed.
//
// The blocks of a page are taken in order, and any other kind fails:
//   ```js title="a.js"    is written to that file. Any language will do.
//   ```diff title="a.js"  changes that file. Its lines start with a space, `-` or `+`.
//   ```sh                 runs line by line, in one shell for the whole page.
//   ```text               is output of the last `sh` block, or of a background job. The first location that it shows
//                         must have been printed. If it shows none, the words of its first line must have been.
// A file of examples/ that the page links to is in the folder from the start.
//
// A line must succeed, unless its comment starts with `# fails` or `# exits with N`. Some lines are special:
//   node a.js &           is given time to listen on the port that a.js names, or to print if it names none.
//   kill %1, kill $!      waits until the job has ended.
//   … # until Ctrl+C      is interrupted once it has printed a location.
//   npm install …         links our development dependencies, with no network. This package is there already.
//   npm test, npm run X   is only looked up among our own scripts, unless the page writes a package.json.
// Each port becomes a free one, and each address on another machine becomes a server on this one.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { makeFolder, removeFolder } from '../support/folders';
import { installPacked } from '../support/packing';
import { platformHasAddon, projectRoot } from '../support/paths';
import { follow } from './manual/follow';

const guides = readdirSync(join(projectRoot, 'docs/guides')).map((name) => `docs/guides/${name}`);
const fenced = (info: string, ...lines: string[]) => ['```' + info, ...lines, '```', ''].join('\n');

describe.runIf(platformHasAddon)('in a packed install', () => {
  let installed: string;
  beforeAll(async () => {
    installed = makeFolder({ 'package.json': '{}' });
    await installPacked(installed);
  });
  afterAll(() => removeFolder(installed));

  test.for(['README.md', ...guides])('%s can be followed', { timeout: 300_000 }, async (page) => {
    const commandsRun = await follow(readFileSync(join(projectRoot, page), 'utf8'), installed);
    expect(commandsRun).toBeGreaterThan(0);
  });

  test('a page can start a server, call it, change it and start it again', async () => {
    const round = (answer: string) =>
      fenced(
        'sh',
        'node server.js &',
        `node -e "fetch('http://localhost:3000').then(r => r.text()).then(console.log)"`,
        'kill %1',
      ) + fenced('text', answer);
    const page = [
      fenced('sh', 'npm install express', 'false # fails', '(exit 3) # exits with 3'),
      fenced(
        'js title="server.js"',
        "const word = 'first';",
        "require('express')().use((_, r) => r.end(word)).listen(3000);",
      ),
      round('first'),
      fenced('diff title="server.js"', "-const word = 'first';", "+const word = 'second';"),
      round('second'),
      fenced('sh', 'echo a.js:1:2; sleep 100 # until Ctrl+C'),
    ];
    expect(await follow(page.join(''), installed)).toBe(9);
  });

  test.each([
    ['a command that fails', fenced('sh', 'false | cat'), 'ended with 1'],
    ['a command that should fail', fenced('sh', 'true # fails'), 'ended with 0'],
    ['an unsampled run', fenced('sh', 'PROFILER_RATE=fast node -r profiler/register -e 0'), 'not sampled'],
    [
      'a server that dies',
      fenced('js title="a.js"', 'a.listen(3000)') + fenced('sh', 'node a.js &'),
      'ended early',
    ],
    ['a block that is not run', fenced('js', 'work();'), 'needs a title'],
    [
      'a stale location',
      fenced('sh', 'echo a.js:1:23') + fenced('text', 'a.js:1:2'),
      'a.js:1:2 was not printed',
    ],
    [
      'stale words',
      fenced('sh', 'echo 2 ms slower') + fenced('text', '3 ms faster'),
      'faster was not printed',
    ],
    ['an unknown package', fenced('sh', 'npm install left-pad'), 'not among our dependencies'],
  ])('a page fails for %s', async (_, page, message) => {
    await expect(follow(page, installed)).rejects.toThrow(message);
  });
});
