// Records test/formats/fixtures/*.pb.gz again with Datadog's and Pyroscope's own profilers. Those are native addons,
// too large to be dev dependencies.
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { npmInstall } from './lib/pinned-install.mjs';
import { run } from './lib/project.mjs';

const tests = fileURLToPath(new URL('../test/formats', import.meta.url));
const folder = fs.mkdtempSync(join(tmpdir(), 'shop-'));
try {
  npmInstall(folder, { '@datadog/pprof': '5.20.1', '@pyroscope/nodejs': '0.6.4' }, []);
  fs.copyFileSync(join(tests, 'import/programs/pprof-writer.cjs'), join(folder, 'shop.cjs'));
  for (const writer of ['datadog', 'pyroscope', 'heap'])
    run(process.execPath, ['shop.cjs', writer, join(tests, `fixtures/${writer}.pb.gz`)], { cwd: folder });
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
