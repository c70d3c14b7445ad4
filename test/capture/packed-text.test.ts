import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as zlib from 'node:zlib';
import { expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import { openFile } from '../../src/formats/read/files';
import { profileDataOf } from '../../src/formats/read/merger';
import { withoutSources } from '../../src/formats/without-sources';
import type { ProfileData } from '../../src/profile/model';
import { succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon } from '../support/paths';
import { NO_EXIT_REPORT, runRegistered } from '../support/reports';

const LINES = 30_000;
const filler = (sign: string) =>
  Array.from({ length: LINES }, (_, line) => `// This is line ${line} of the filler ${sign}\n`).join('');
const busy = 'for (const end = Date.now() + 200; Date.now() < end; );';

test.runIf(platformHasAddon)(
  'long sources and maps take little room where Node has zstd, and read back whole',
  async () => {
    const original = `${filler('é')}spin();`;
    const files = {
      'app.js': `${filler('€')}require('./latin.js'); require('./mapped.js'); require('./same.js');`,
      // It would shrink more than a reader allows.
      'same.js': `//${'x'.repeat(400_000)}\n${busy}`,
      'latin.js': filler('$') + busy,
      'mapped.js': `${busy}\n//# sourceMappingURL=mapped.js.map`,
      'mapped.js.map': JSON.stringify({
        version: 3,
        sources: ['mapped.ts'],
        sourcesContent: [original],
        mappings: 'AAAA',
      }),
    };
    const folder = tempFolder(files);
    const running = runRegistered(folder, [...NO_EXIT_REPORT, 'app.js']);
    await succeeded(running);
    const { output } = await running;

    const siteIn = ({ sites }: ProfileData, name: string) =>
      sites.find(({ file }) => file === join(folder, name));
    const data = loadProfileData([output]);
    for (const name of ['app.js', 'latin.js', 'same.js'])
      expect(siteIn(data, name)?.fileText() === readFileSync(join(folder, name), 'utf8')).toBe(true);
    expect(siteIn(data, 'mapped.ts')?.fileText() === original).toBe(true);
    expect(statSync(output).size < files['latin.js'].length).toBe('zstdCompressSync' in zlib);

    const file = openFile(output);
    const bare = profileDataOf({
      ...file,
      streams: file.streams.map((stream) => withoutSources(stream, file.input)),
    });
    expect(siteIn(bare, 'latin.js')?.line).toBe(LINES + 1);
    expect(siteIn(bare, 'latin.js')?.fileText()).toBeNull();
  },
);
