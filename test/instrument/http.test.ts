import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { CallSite } from '../../src/index';
import { runCli, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon } from '../support/paths';
import { callsIn, runTracked } from './tracking';

const program = (name: string) => join(__dirname, 'programs', name);

/** `names` gives the requests that should come under each name. */
async function expectNames(file: string, names: Record<string, string[]>): Promise<void> {
  const cwd = tempFolder();
  await runTracked(cwd, ['http'], [program(file), ...Object.values(names).flat()]);
  const expected = Object.entries(names).map(([name, requests]) => [name, requests.length]);
  expect(callsIn(cwd).counts).toEqual(Object.fromEntries(expected));
}

describe('--track http', () => {
  test("names requests by Express's patterns, through routers and apps", () =>
    expectNames('express.cjs', {
      'GET /': ['GET /', 'GET /?q=1'],
      'POST /items/:id': ['POST /items/1', 'POST /ITEMS/2'],
      'GET /users/:user/posts': ['GET /users/1/posts', 'GET /users/posts/posts/'],
      'GET /users/:user/posts/:post': ['GET /users/1/posts/2', 'GET /users/drafts/posts/4?x=/drafts'],
      'GET /users/:user/posts/:post/fail': ['GET /users/1/posts/2/fail'],
      'GET /drafts/:post': ['GET /drafts/5'],
      'GET /admin/:site(/a|/b)': ['GET /admin/x/a', 'GET /admin/y/b'],
      'GET /…/:page': ['GET /hand/1/2', 'GET /hand/3/4'],
      'GET (no route)': ['GET /missing/1', 'GET /users/1'],
    }));

  test("names requests by Fastify's routes, also those that a hook turns away", () =>
    expectNames('fastify.mjs', {
      'GET /': ['GET /', 'GET /?deny=1'],
      'POST /v1/items/:id': ['POST /v1/items/1', 'POST /v1/items/2'],
      'GET (no route)': ['GET /missing/1', 'GET /missing/2'],
    }));

  test('times plain HTTP, HTTPS and HTTP/2 requests to their end or abort, with their bodies', async () => {
    const cwd = tempFolder();
    await runTracked(cwd, ['http'], [program('plain.cjs')]);
    const { counts, names } = callsIn(cwd);
    const methods = Object.entries({ POST: 1, DELETE: 2, PATCH: 1, PUT: 1, OTHER: 1, GET: 1 });
    expect(counts).toEqual(Object.fromEntries(methods.map(([name, count]) => [`${name} (no route)`, count])));
    for (const { name, longestMs } of names.filter((one) => /^P/.test(one.name)))
      expect(longestMs, name).toBeGreaterThan(name.startsWith('PATCH') ? 40 : 100);
    // 100 ms go unsampled less than once in 10^40 runs.
    for (const name of platformHasAddon ? ['POST (no route)', 'PUT (no route)'] : []) {
      const { stdout } = await succeeded(runCli(['report', 'out.prof', '--json', '--call', name], { cwd }));
      const { sites } = JSON.parse(stdout) as { sites: CallSite[] };
      expect(
        sites.map(({ text }) => text),
        name,
      ).toContain('burnInBody()');
    }
  });
});
