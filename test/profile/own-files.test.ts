import { expect, test } from 'vitest';
import { ownName } from '../../src/profile/own-files';

const home = '/app/node_modules/profiler/dist';

test.each([
  [`${home}/modes/preload.js`, 'profiler:modes/preload.js'],
  [`file://${home}/register.js`, 'profiler:register.js'],
  ['/var/tmp/profiler-stub-1000/profiler-stub-ae26e763.cjs', 'profiler:modes/profiler-stub.js'],
  ['file:///dev/shm/profiler-stub-0/profiler-stub-e763.cjs', 'profiler:modes/profiler-stub.js'],
  [String.raw`C:\Temp\profiler-stub-user\profiler-stub-ae26e763.cjs`, 'profiler:modes/profiler-stub.js'],
])("%s is the profiler's own", (name, shown) => expect(ownName(name, home)).toBe(shown));

test.each([
  '/app/server.js',
  `${home}-tools/index.js`,
  '/app/test/profiler-stub-1.cjs',
  '/var/tmp/profiler-stub-0/app.cjs',
])("%s is the program's", (name) => expect(ownName(name, home)).toBe(name));
