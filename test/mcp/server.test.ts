import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { FILTER_RULES } from '../../src/query/filters';
import { runNode, succeeded } from '../support/children';
import { drawStream, fileOf } from '../support/drawn';
import { makeFolder, removeFolder, tempFolder, writeFiles } from '../support/folders';
import { cliPath, platformHasAddon, projectRoot } from '../support/paths';
import { type Agent, connect } from './client';

let folder: string;
let agent: Agent;

beforeAll(async () => {
  folder = makeFolder();
  cpSync(join(projectRoot, 'test/golden/fixtures'), folder, { recursive: true });
  agent = await connect(folder);
});
afterAll(async () => {
  await agent.client.close();
  removeFolder(folder);
});

const paths = ['before.prof'];

describe('the list of tools', () => {
  test('has each tool, marked as one that only reads', async () => {
    const { tools } = await agent.client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['report', 'source', 'callers', 'callees', 'calls', 'stalls', 'leaks', 'diff']),
    );
    expect(tools.filter(({ annotations }) => !annotations?.readOnlyHint)).toEqual([]);
    expect(agent.client.getInstructions()).toContain(folder);
  });

  test('gives `report` every filter of the query layer, and `stalls` only those that it applies', async () => {
    const { tools } = await agent.client.listTools();
    const schemaOf = (tool: string) => tools.find(({ name }) => name === tool)!.inputSchema;
    expect(Object.keys(schemaOf('report').properties!)).toEqual(
      expect.arrayContaining(Object.keys(FILTER_RULES)),
    );
    expect(schemaOf('report')).toMatchObject({
      required: ['paths'],
      properties: {
        thread: { type: 'array', items: { type: 'integer' } },
        by: { enum: expect.arrayContaining(['site', 'label', 'cause']) },
      },
    });
    expect(schemaOf('stalls').properties).not.toHaveProperty('clock');
  });
});

test.each<[string, Record<string, unknown>, string]>([
  ['report', { paths }, 'The call most worth changing is <profile-data>burn('],
  ['report', { paths, call: ['order'], duration: '50ms..' }, 'rebuild() at /srv/shop/app.js:19:23'],
  ['report', { paths, call: ['report'], duration: '100ms..' }, '/srv/shop/app.js:28:3'],
  ['report', { paths, labelKey: 'tenant' }, '<profile-data>a</profile-data> comes first'],
  ['report', { paths, by: 'function', from: '0.5s', to: 1.2 }, 'burn at /srv/shop/app.js:7:14'],
  ['report', { paths: 'before.prof', label: 'route=/none', focus: [], top: null }, 'There is no sample'],
  ['source', { paths, site: 'rebuild' }, 'burn(90) at /srv/shop/app.js:15:52'],
  ['source', { paths, site: 'app.js:16' }, 'No sample is on <profile-data>/srv/shop/app.js:16<'],
  ['callers', { paths, pattern: 'rebuild' }, '/srv/shop/app.js:19:23'],
  ['callees', { paths, pattern: 'rebuild' }, 'burn at /srv/shop/app.js:7:14'],
  ['callers', { paths, pattern: 'absent' }, 'No sample matches'],
  ['calls', { paths }, '<profile-data>health</profile-data>: 130 calls'],
  ['stalls', { paths }, 'burn(90) at /srv/shop/app.js:15:52'],
  ['stalls', { paths, over: '10s' }, 'No stall of 10 s'],
  ['diff', { before: paths, after: ['after.prof'] }, 'Faster in 1 place'],
  [
    'diff',
    { before: paths, after: paths, beforeRange: '0..1', afterRange: '1..2', units: { before: 1, after: 1 } },
    'went from',
  ],
])('%s %j starts with its conclusion', async (name, given, conclusion) => {
  const answer = await agent.call(name, given);
  expect(answer).toMatchObject({ isError: false, conclusion: expect.stringContaining(conclusion) });
  expect(answer.bytes).toBeLessThan(8000);
});

test.each<[string, Record<string, unknown>, string]>([
  ['report', {}, '"paths" is missing'],
  ['report', { paths: ['absent.prof'] }, 'absent.prof": there is no such file'],
  ['report', { paths, colour: 'red' }, 'There is no option "colour". The options are paths'],
  ['report', { paths, by: 'colour' }, '"by" must be "site" or'],
  ['report', { paths, from: 'soon' }, '"from" cannot be read. Give a time such as'],
  ['report', { paths, focus: ['/(/'] }, 'Invalid regular expression'],
  ['report', { paths, page: 9 }, 'There is no page 9'],
  ['source', { paths, site: 'absent.js:3' }, 'No sampled site matches "absent.js:3"'],
  ['source', { paths, site: 'app.js:900' }, 'has only the lines 1 to'],
  ['leaks', { paths }, 'Record with --memory'],
  ['diff', { before: paths, after: ['./before.prof'] }, 'The same path is on both sides'],
])('%s %j fails with the cause', async (name, given, cause) => {
  expect(await agent.call(name, given)).toMatchObject({
    isError: true,
    text: expect.stringContaining(cause),
  });
});

test('an agent gets from the list of traces to the lines of one', async () => {
  const traced = [join(projectRoot, 'test/formats/fixtures/format-2-traces.prof')];
  const { conclusion } = await agent.call('report', { paths: traced, by: 'trace' });
  const [id] = /\b[\da-f]{32}\b/.exec(conclusion)!;
  const { text } = await agent.call('report', { paths: traced, trace: id });
  expect(text).toMatch(/^The call most worth changing [^]*filtered to 94%/);
});

test.runIf(process.platform !== 'win32')('refuses a pipe, which would block for ever', async () => {
  const pipe = join(tempFolder(), 'pipe.prof');
  execFileSync('mkfifo', [pipe]);
  expect((await agent.call('report', { paths: [pipe] })).text).toContain('not a regular file');
  expect((await agent.call('diff', { before: paths, after: [pipe] })).text).toContain('not a regular file');
});

test('a cancelled call stops, and the next is answered', async () => {
  writeFiles(folder, { 'long.prof': fileOf(drawStream(`${'a'.repeat(60)}!:1@/srv/b.js x100`)) });
  const endless = agent.call(
    'callers',
    { paths: ['long.prof'], pattern: '/^(a+)+$/' },
    AbortSignal.timeout(500),
  );
  await expect(endless).rejects.toThrow();
  expect((await agent.call('report', { paths })).isError).toBe(false);
});

test('a profile that does not fit in the heap fails only its own call', async () => {
  const cwd = tempFolder({
    'huge.cpuprofile': `{"nodes":[${'{"id":1,"callFrame":{"functionName":"f"}},'.repeat(1_000_000)}{}],"samples":[]}`,
    'small.prof': fileOf(drawStream('main:1 x100')),
  });
  const { client, call } = await connect(cwd, { nodeFlags: ['--max-old-space-size=64'] });
  onTestFinished(() => client.close());
  expect((await call('report', { paths: ['huge.cpuprofile'] })).text).toContain('ran out of memory');
  expect((await call('report', { paths: ['small.prof'] })).isError).toBe(false);
});

test('serves a client of the newest revision of the protocol too', async () => {
  const { client, call } = await connect(folder, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  onTestFinished(() => client.close());
  expect((await call('report', { paths })).conclusion).toContain('/srv/shop/app.js');
});

test('prints only the protocol, writes no file, and ends with its input', async () => {
  const cwd = tempFolder({
    'app.prof': readFileSync(join(folder, 'before.prof')).subarray(0, -100),
    'notes.txt': '?',
  });
  const child = spawn(process.execPath, [cliPath, 'mcp'], { cwd, stdio: ['pipe', 'pipe', 'ignore'] });
  const ended = once(child, 'close');
  const send = (id: number, method: string, params: object) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
  send(1, 'initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'test', version: '1' },
  });
  child.stdin.write('this is no JSON\n');
  send(2, 'tools/call', { name: 'report', arguments: { paths: ['.'] } });
  const messages: { id?: number }[] = [];
  for await (const line of createInterface(child.stdout)) {
    messages.push(JSON.parse(line) as { id?: number });
    if (messages.at(-1)!.id === 2) child.stdin.end();
  }
  expect(JSON.stringify(messages.at(-1))).toContain('Skipped what is not a profile');
  expect(await ended).toEqual([0, null]);
  expect(readdirSync(cwd)).toEqual(['app.prof', 'notes.txt']);
});

describe.runIf(platformHasAddon)('on the examples', () => {
  const record = (...args: string[]) =>
    succeeded(runNode([cliPath, 'run', '-o', 'app.prof', ...args], { cwd: folder }));
  const locationIn = (conclusion: string) => / at (\S+:\d+:\d+)</.exec(conclusion)![1];

  test('an agent gets from each new profile in one file to the line to change', async () => {
    await record(join(projectRoot, 'examples/orders.js'));
    const slow = locationIn((await agent.call('report', { paths: ['app.prof'] })).conclusion);
    expect((await agent.call('source', { paths: ['app.prof'], site: slow })).text).toMatch(
      /% \d+ > .*customers\.find/,
    );

    await record('--memory', join(projectRoot, 'examples/sessions.js'));
    const { conclusion, text } = await agent.call('leaks', { paths: ['app.prof'] });
    expect(conclusion).toMatch(/leaks?: .*sessions\.js:\d+/);
    expect(text).toContain('held by: sessions (Map)');
    expect((await agent.call('report', { paths: ['app.prof'] })).conclusion).toContain(conclusion);
  });
});

test('none of it loads in a profiled process, or in another command', async () => {
  const cwd = tempFolder({
    'list.cjs': `process.on('exit', () => require('fs').appendFileSync(__dirname + '/loaded', Object.keys(require.cache).join('\\n') + '\\n'));`,
    'app.js': `require(${JSON.stringify(projectRoot)}).startSampling().stop().findings();`,
  });
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(join(cwd, 'list.cjs'))}` };
  await succeeded(runNode([cliPath, 'run', '-o', 'app.prof', 'app.js'], { cwd, env }));
  await succeeded(runNode([cliPath, 'report', 'app.prof'], { cwd, env }));
  const loaded = [...new Set(readFileSync(join(cwd, 'loaded'), 'utf8').trim().split('\n'))];
  expect(loaded).toEqual(expect.arrayContaining([cliPath, join(projectRoot, 'dist/modes/preload.js')]));
  const ours = loaded.filter((file) => file.startsWith(join(projectRoot, 'dist')));
  expect(loaded.filter((file) => /dist.mcp|modelcontextprotocol/.test(file))).toEqual([]);
  expect(ours.filter((file) => /McpServer|profile-data/.test(readFileSync(file, 'latin1')))).toEqual([]);
});
