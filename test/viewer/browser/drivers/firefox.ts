// Starts a stock Firefox, and sends it WebDriver's commands through Marionette, its built-in server for them.
// Playwright cannot drive it: that asks for parts of WebDriver BiDi which Firefox ESR lacks.
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { vi } from 'vitest';
import type { Programs } from './programs';
import type { Command, Send } from './webdriver-page';

const PREFERENCES = {
  'marionette.port': 0,
  'toolkit.legacyUserProfileCustomizations.stylesheets': true,
  'ui.prefersReducedMotion': 1,
  // Marionette turns most of Firefox's own traffic off. With no names to look up, the rest cannot start either.
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.proxy.type': 0,
  'network.trr.mode': 5,
  'dom.push.connection.enabled': false,
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
  // Each page would get a new process, which costs more than most tests.
  'dom.ipc.processPrelaunch.enabled': false,
  'dom.ipc.keepProcessesAlive.file': 1,
  'dom.ipc.keepProcessesAlive.web': 1,
  'browser.newtabpage.enabled': false,
  'browser.startup.page': 0,
};

export const FIREFOX_FILES = {
  'profile/user.js': Object.entries(PREFERENCES)
    .map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`)
    .join(''),
  // The toolbar would keep the window wider than a phone.
  'profile/chrome/userChrome.css':
    '* { min-width: 0 !important } #navigator-toolbox { visibility: collapse !important }',
};

const NAMES: Record<Command, string> = {
  url: 'Navigate',
  refresh: 'Refresh',
  'execute/sync': 'ExecuteScript',
  'window/rect': 'SetWindowRect',
  actions: 'PerformActions',
  timeouts: 'SetTimeouts',
};

type Reply = [type: 1, id: number, error: object | null, result: { value?: unknown } | null];

/** A message is its length in bytes, a colon, and JSON. */
function marionetteAt(port: number): (name: string, body: object) => Promise<unknown> {
  const waiting: PromiseSettlers[] = [];
  const socket = connect(port, '127.0.0.1').setNoDelay();
  let unread = Buffer.alloc(0);
  socket.on('data', (bytes: Buffer) => {
    unread = Buffer.concat([unread, bytes]);
    for (let colon; (colon = unread.indexOf(':')) > 0;) {
      const end = colon + 1 + Number(unread.toString('latin1', 0, colon));
      if (unread.length < end) return;
      const message = JSON.parse(unread.toString('utf8', colon + 1, end)) as unknown;
      unread = unread.subarray(end);
      // The first message is a greeting.
      if (!Array.isArray(message)) continue;
      const [, id, error, result] = message as Reply;
      if (error) waiting[id].reject(new Error(`Marionette refused: ${JSON.stringify(error)}`));
      else waiting[id].resolve(result?.value);
    }
  });
  for (const event of ['error', 'close'])
    socket.on(event, () => waiting.forEach(({ reject }) => reject(new Error('Firefox has ended.'))));
  return (name, body) =>
    new Promise((resolve, reject) => {
      const json = JSON.stringify([0, waiting.push({ resolve, reject }) - 1, `WebDriver:${name}`, body]);
      socket.write(`${Buffer.byteLength(json)}:${json}`);
    });
}

interface PromiseSettlers {
  readonly resolve: (value: unknown) => void;
  readonly reject: (error: Error) => void;
}

export async function startFirefox(programs: Programs, path: string): Promise<Send> {
  const profile = join(programs.home, 'profile');
  programs.start(path, ['--headless', '--marionette', '--no-remote', '--profile', profile], {
    MOZ_DISABLE_NONLOCAL_CONNECTIONS: '1',
    MOZ_CRASHREPORTER_DISABLE: '1',
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
  });
  const readPort = () => {
    const port = Number(readFileSync(join(profile, 'MarionetteActivePort'), 'utf8'));
    if (!port) throw new Error('Firefox has not told its port.');
    return port;
  };
  const send = marionetteAt(await vi.waitFor(readPort, { timeout: 300_000 }));
  await send('NewSession', {});
  return (command, body) => send(NAMES[command], body);
}
