import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { pushFromOptions, pushFromVariables } from '../../src/modes/pushing/settings';
import { serviceOf } from '../../src/push/service-name';
import { tempFolder } from '../support/folders';

const url = 'http://localhost:4040';
const basic = (pair: string) => `Basic ${Buffer.from(pair).toString('base64')}`;

test('there is no default address', () => {
  expect(pushFromVariables({ PROFILER_PUSH_URL: ' ', PROFILER_PUSH_TOKEN: 'a b' })).toBeUndefined();
  expect([pushFromOptions(undefined), pushFromOptions({ url: undefined }), pushFromOptions('')]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test.each([
  [url, `${url}/ingest`],
  [`${url}/ingest/`, `${url}/ingest`],
  ['https://example.test/pyroscope/?key=1#top', 'https://example.test/pyroscope/ingest?key=1'],
])('%s is pushed to %s', (given, expected) => {
  expect(pushFromOptions(given)?.destination().url).toBe(expected);
});

test('variables are read as files and shells leave them', () => {
  const settings = pushFromVariables({
    PROFILER_PUSH_URL: `${url}\r\n`,
    PROFILER_PUSH_TOKEN: 'hunter2\n',
    PROFILER_PUSH_TENANT: 'team-7',
    PROFILER_PUSH_USER: '',
    PROFILER_PUSH_LABELS: 'region = eu, build=a=b,\r\n',
  });
  expect(settings?.destination()).toEqual({
    url: `${url}/ingest`,
    authorization: 'Bearer hunter2',
    tenant: 'team-7',
  });
  expect(settings?.labels).toEqual({ region: 'eu', build: 'a=b' });
  expect(JSON.stringify(settings) + inspect(settings, { showHidden: true })).not.toMatch(/hunter2|team-7/);
});

test('a user and a password move from the address to a header', () => {
  expect(pushFromOptions('http://ann:p%40ss%C3%A9@host')?.destination()).toEqual({
    url: 'http://host/ingest',
    authorization: basic('ann:p@ssé'),
  });
  expect(pushFromOptions({ url: 'http://ann@host', password: '100%' })?.destination().authorization).toBe(
    basic('ann:100%'),
  );
});

test.each<[unknown, RegExp]>([
  ['localhost:4040/hunter2', /http or https address/],
  ['http://ann:12/hunter2@host', /percent-encoded/],
  ['http://ann:hunter2#@host', /percent-encoded/],
  [['hunter2'], /string or an object/],
  [{ url, tokn: 'hunter2' }, /no option "push.tokn"/],
  [{ url, token: 'hunter2\r\nx: y' }, /"push.token" must be printable ASCII/],
  [{ url, token: Buffer.from('hunter2') }, /"push.token" must be a string/],
  [{ url: 'http://ann:hunter2@host', token: 'hunter2' }, /not both/],
  [{ url, user: 'ann:hunter2' }, /colon/],
  [{ url, wait: 'hunter2' }, /"push.wait" must be a time/],
  [{ url, wait: '6m' }, /from 0s to 5m/],
  [{ url, service: 'hunter2{' }, /"push.service" must be/],
  [{ url, labels: { 'a-b': 'hunter2' } }, /name of label 1/],
  [{ url, labels: { a: 'b', pid: 'hunter2' } }, /name of label 2/],
  [{ url, labels: { a: 'hunter2,b' } }, /value of "a"/],
  [{ url, labels: new Map([['a', 'hunter2']]) }, /must be an object/],
  [{ url, labels: Object.fromEntries([...'abcdefghi'].map((name) => [name, 'hunter2'])) }, /at most 8/],
])('%j is refused, without repeating it', (options, message) => {
  const refusal = (() => {
    try {
      return pushFromOptions(options);
    } catch (error) {
      return error;
    }
  })();
  expect(refusal).toMatchObject({
    code: 'ERR_PROFILER_INVALID_OPTION',
    message: expect.stringMatching(message),
  });
  expect(inspect(refusal)).not.toContain('hunter2');
});

test('the service is named after its package, or else its script', () => {
  const named = tempFolder({ 'package.json': '\ufeff{ "name": "@acme/shop" }', 'dist/package.json': '{}' });
  expect(serviceOf({ cwd: `${named}/dist`, main: '/nowhere/npm' })).toBe('acme/shop');
  expect(serviceOf({ cwd: '/nowhere', main: `${named}/dist/main.js` })).toBe('acme/shop');
  expect(serviceOf({ cwd: '/nowhere', main: '/nowhere/my app.js' })).toBe('my_app');
  expect(serviceOf({})).toBe('node');
});
