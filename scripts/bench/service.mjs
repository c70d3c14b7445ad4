// One process of programs/service.cjs, with the connections that load it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { programPath } from './launch.mjs';
import { Load } from './load.mjs';

/** `switches` are those of `switchesFor`. */
export async function startService({ nodes }, { flags, env }) {
  const child = spawn(nodes[24], [...flags, programPath('service.cjs')], {
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  const ended = once(child, 'exit');
  const [port] = await Promise.race([once(child.stdout, 'data'), ended.then(() => [])]);
  if (port === undefined) throw new Error(`the service did not start: ${stderr}`);
  const load = await Load.open(Number(port));
  return {
    child,
    load,
    /** A preload that cannot sample says so, and lets the program run. */
    assertSampled() {
      if (/unsampled|not sampled/.test(stderr)) throw new Error(stderr);
    },
    async end() {
      load.close();
      child.kill('SIGKILL');
      await ended;
    },
  };
}
