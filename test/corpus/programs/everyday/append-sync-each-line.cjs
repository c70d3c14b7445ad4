const { appendFileSync, mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const folder = mkdtempSync(join(tmpdir(), 'audit-'));
const file = join(folder, 'audit.log');
function audit(event) {
  const line = `${event.id} ${event.kind}\n`;
  appendFileSync(file, line); // FIX
}
for (let id = 0; id < 40000; id++) audit({ id, kind: 'login' }); // FIX
rmSync(folder, { recursive: true });
