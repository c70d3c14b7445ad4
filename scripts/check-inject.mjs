// Injects the engine into a plain server that is idle, looping or stuck in a regular expression, again and again:
// `npm run check:inject -- [--times 100] [--oldest] [MAJOR...]`. It uses the debugger's default port, 9229.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs, promisify } from 'node:util';
import { chosenMajors, officialNode, RELEASES } from './lib/nodes.mjs';
import { main, require, root } from './lib/project.mjs';

const execute = promisify(execFile);
const SERVER = join(root, 'scripts/inject/server.js');
/** Each state, with the call that must hold most of its samples. */
const STATES = { idle: undefined, loop: 'findRoot(node)', regexp: '.test(' };
/** The command waits for a process that is under a second old, so servers are started ahead of their turn. */
const STARTED_AHEAD = 3;

async function startServer(node) {
  const child = spawn(node, [SERVER], { stdio: ['ignore', 'pipe', 'ignore'] });
  const [port] = await once(child.stdout, 'data');
  return { child, port: Number(port) };
}

async function portsOf(pid) {
  const { stdout } = await execute('ss', ['--listening', '--tcp', '--numeric', '--processes']);
  return [...stdout.matchAll(new RegExp(`^LISTEN +\\d+ +\\d+ +\\S+:(\\d+) .*pid=${pid},`, 'gm'))].map(
    (row) => row[1],
  );
}

/** Throws, with what went wrong. */
async function tryOnce(node, { child, port }, state, output) {
  await fetch(`http://127.0.0.1:${port}/${state}`);
  const command = [join(root, 'dist/cli/main.js'), 'attach', String(child.pid), '--inject', '--for', '100ms'];
  await execute(node, ['--require', join(root, 'test/support/no-exit-report.cjs'), ...command, '-o', output]);
  const ports = await portsOf(child.pid);
  if (ports.join() !== String(port)) throw new Error(`it served on ${port}, and now listens on [${ports}]`);
  if (state === 'idle') await fetch(`http://127.0.0.1:${port}/idle`);
  const sites = require(join(root, 'dist')).loadProfile(output).callSites();
  const isNamed = sites.some(({ text, fraction }) => fraction > 0.5 && text?.includes(STATES[state]));
  if (STATES[state] && !isNamed) throw new Error(`the profile does not name ${STATES[state]}`);
}

async function failuresOf(node, state, times, output) {
  const servers = Array.from({ length: Math.min(STARTED_AHEAD, times) }, () => startServer(node));
  let failures = 0;
  for (let turn = 0; turn < times; turn++) {
    if (servers.length < times) servers.push(startServer(node));
    const server = await servers[turn];
    try {
      await tryOnce(node, server, state, output);
    } catch (error) {
      failures++;
      console.error(`${state}: ${error.message}`);
    }
    server.child.kill('SIGKILL');
  }
  return failures;
}

await main(async () => {
  const options = { times: { type: 'string', default: '100' }, oldest: { type: 'boolean' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const times = Number(values.times);
  const folder = mkdtempSync(join(tmpdir(), 'profiler-inject-'));
  for (const major of chosenMajors(positionals)) {
    const { path, version } = officialNode(major, RELEASES[major][values.oldest ? 'oldest' : 'version']);
    for (const state of Object.keys(STATES)) {
      const failures = await failuresOf(path, state, times, join(folder, 'out.prof'));
      console.log(`Node ${version}, ${state}: ${times - failures} of ${times}`);
      if (failures > 0) process.exitCode = 1;
    }
  }
  rmSync(folder, { recursive: true });
});
