import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import { ask } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';
import { start, succeeded } from '../support/children';
import { linkedProject, writeFiles } from '../support/folders';
import { platformHasAddon } from '../support/paths';

const STOP_MS = 1500;
const INSTANTS_PER_MS = 2;

test.runIf(platformHasAddon).for(['running', 'making system calls', 'blocked', 'idle'])(
  'the time for which a process was stopped while %s belongs to no site',
  async (when) => {
    const cwd = linkedProject({ 'app.cjs': readFileSync(join(__dirname, 'programs/stopped.cjs')) });
    const child = start(process.execPath, ['app.cjs', when], { cwd });
    await child.printed('stop me');
    child.process.kill('SIGSTOP');
    await sleep(STOP_MS);
    writeFiles(cwd, { continued: '' });
    child.process.kill('SIGCONT');
    await succeeded(child.ended);

    const reader = new Reader(loadProfileData([join(cwd, 'out.prof')]));
    const { overview, notices } = ask(reader, 'status', {});
    // The count has a mean of 3,000 or more. It falls under 2,400 less than once in 10^20 runs.
    expect(overview.instants.absent).toBeGreaterThan(0.8 * STOP_MS * INSTANTS_PER_MS);
    expect(notices).toContainEqual(expect.objectContaining({ code: 'absent', minor: true }));
    const [{ durationMs }] = overview.threads;
    expect(overview.samples + overview.instants.idle).toBeLessThan(
      1.2 * INSTANTS_PER_MS * (durationMs - STOP_MS) + 200,
    );
    expect(ask(reader, 'stalls', { over: `${STOP_MS}ms` })).toMatchObject({
      count: 0,
      notices: [{ code: 'absent' }],
    });
  },
);
