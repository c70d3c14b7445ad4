// One run of one program in one mode. A program's `drive` is handed a Trial, and does the same in every mode.
import { once } from 'node:events';
import fs from 'node:fs';
import { connect, createServer } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Child, PATIENCE_MILLIS, POLL_MILLIS } from './child.mjs';
import { FLAGS_CHANGE } from './own-text.mjs';
import { commandOf, killProcessesUnder, processesUnder } from './processes.mjs';

/** At the default gap, the smallest programs could get no sample. */
const MEMORY_GAP = '20KB';

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function isListening(port) {
  const socket = connect(port, '127.0.0.1');
  const answer = await once(socket, 'connect').then(Boolean, () => false);
  socket.destroy();
  return answer;
}

export class Trial {
  /** What must be as in the plain run: text, by a name such as `build stdout`. */
  observed = new Map();
  /** The commands that ran in the mode. Each has a profile to check. */
  hosts = [];
  port;
  #children = [];

  /** The program may write only under `sandbox`. Profiles and this test's own files go in `records`. */
  constructor({ program, mode, node, profiler, sandbox, records }) {
    Object.assign(this, { mode, node, profiler, sandbox, records, folder: join(sandbox, 'app') });
    this.prefix = program.prefix ?? [];
    // Nothing is inherited, as a NODE_OPTIONS or a proxy of the caller's would change the program.
    this.env = {
      PATH: [dirname(node), join(this.folder, 'node_modules/.bin'), '/usr/bin', '/bin'].join(delimiter),
      HOME: join(sandbox, 'home'),
      TMPDIR: join(sandbox, 'tmp'),
      NO_COLOR: '1',
      ...program.env,
    };
  }

  observe(name, text) {
    this.observed.set(name, this.observed.has(name) ? `${this.observed.get(name)}\n${text}` : text);
  }

  /** Starts a command that is not profiled. */
  spawn(name, command, env) {
    const child = new Child(name, command, { cwd: this.folder, env: { ...this.env, ...env } });
    this.#children.push(child);
    return child;
  }

  /**
   * Starts a command in the mode. `command` is a script with its arguments, or else a function from the mode's
   * Node flags to `{ words, env }`. `expected` is what the profile must hold: see profile-check.mjs.
   */
  #launch(name, command, expected) {
    const [profiles, gate] = ['profiles', 'gate'].map((end) => join(this.records, `${name}-${end}`));
    fs.mkdirSync(profiles);
    const { launcher = [], nodeFlags = [], env: modeEnv } = this.mode.launch(profiles);
    const { words, env } = Array.isArray(command)
      ? { words: ['node', ...nodeFlags, ...command] }
      : command(nodeFlags);
    const child = this.spawn(name, [...this.prefix, ...launcher, ...words], {
      GATE: gate,
      PORT: this.port,
      ...modeEnv,
      ...(this.mode.samplesMemory && !this.mode.attaches && { PROFILER_MEMORY_EVERY: MEMORY_GAP }),
      ...env,
    });
    const host = { name, child, profiles, gate, expected };
    this.hosts.push(host);
    return host;
  }

  async #attachTo(host) {
    if (!this.mode.attaches) return;
    const flags = ['--for', '1h', '-o', join(host.profiles, 'attach.prof')];
    if (this.mode.samplesMemory) flags.push('--memory-every', MEMORY_GAP);
    const attach = this.spawn('attach', [
      this.node,
      this.profiler.cli,
      'attach',
      host.child.process.pid,
      ...flags,
    ]);
    host.attach = attach;
    await attach.until('it sampled', () => attach.stderr.includes('Sampling'));
  }

  /** Runs a program that ends by itself. It calls `waitAtGate`, so that it cannot end before `attach` is ready. */
  async run(name, command, expected) {
    const host = this.#launch(name, command, expected);
    await host.child.until('its gate', () => fs.existsSync(`${host.gate}.reached`));
    await this.#attachTo(host);
    fs.writeFileSync(`${host.gate}.open`, '');
    await this.ended(host);
  }

  /** Starts a service that listens on `PORT`. `isReady` may ask more of its stdout than that it listens. */
  async serve(name, command, expected, isReady = () => true) {
    this.port = await freePort();
    const host = this.#launch(name, command, expected);
    await host.child.until('it was ready', () => isReady(host.child.stdout) && isListening(this.port));
    await this.#attachTo(host);
    return host;
  }

  /** The status, type and body of the service's response. Unlike `request`, this observes nothing. */
  async responseTo(path, options) {
    const response = await fetch(`http://127.0.0.1:${this.port}${path}`, {
      ...options,
      // No idle connection holds the service open, and a cluster hands each request to its next worker.
      headers: { connection: 'close', ...options?.headers },
      signal: AbortSignal.timeout(PATIENCE_MILLIS),
    });
    return `${response.status} ${response.headers.get('content-type')}\n${await response.text()}`;
  }

  async request(path, options) {
    this.observe(`response to ${path}`, await this.responseTo(path, options));
  }

  stop(host) {
    host.child.process.kill('SIGTERM');
    return this.ended(host);
  }

  async ended(host) {
    await host.child.ended();
    await host.attach?.ended();
  }

  /** Waits for the processes that outlive their command, as they may still write files. Throws if one stays. */
  async settle() {
    const deadline = Date.now() + PATIENCE_MILLIS;
    for (let left; (left = processesUnder(this.sandbox)).length > 0; await sleep(POLL_MILLIS)) {
      if (Date.now() > deadline) throw new Error(`left running: ${left.map(commandOf).join('; ')}`);
    }
  }

  /** Ends all that still runs, and observes how each command that ran in the mode ended. */
  finish() {
    for (const child of this.#children) child.dispose();
    killProcessesUnder(this.sandbox);
    for (const { name, child } of this.hosts) {
      this.observe(`${name} status`, String(child.status ?? 'still running'));
      this.observe(`${name} stdout`, child.stdout);
      const ownText = [...(this.mode.ownText ?? []), ...(this.mode.samplesMemory ? [FLAGS_CHANGE] : [])];
      this.observe(
        `${name} stderr`,
        ownText.reduce((left, pattern) => left.replace(pattern, ''), child.stderr),
      );
    }
  }
}
