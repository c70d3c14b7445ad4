// Starts WebKitGTK under its WebDriver server. It has no headless mode, so it gets a display of its own.
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { vi } from 'vitest';
import type { Programs } from './programs';
import type { Send } from './webdriver-page';

/** The toolbar's buttons would keep the window wider than a phone. */
export const WEBKIT_FILES = {
  'config/gtk-3.0/gtk.css': '* { min-width: 0; margin: 0; padding: 0; border-width: 0; }',
};

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function request(url: string, body?: object): Promise<unknown> {
  const response = await fetch(url, body && { method: 'POST', body: JSON.stringify(body) });
  const { value } = (await response.json()) as { value: unknown };
  if (!response.ok) throw new Error(`WebDriver refused ${url}: ${JSON.stringify(value)}`);
  return value;
}

export async function startWebKit(programs: Programs): Promise<Send> {
  const screen = programs.start('Xvfb', '-displayfd 1 -nolisten tcp -screen 0 1600x1200x24'.split(' '));
  const display = `:${(await screen.printed('\n')).trim()}`;
  const port = await freePort();
  programs.start('WebKitWebDriver', ['--host=127.0.0.1', `--port=${port}`], {
    DISPLAY: display,
    XDG_CONFIG_HOME: join(programs.home, 'config'),
    GDK_BACKEND: 'x11',
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
    NO_AT_BRIDGE: '1',
    // With no GPU, compositing is emulated at several times the cost.
    WEBKIT_DISABLE_COMPOSITING_MODE: '1',
  });
  const server = `http://127.0.0.1:${port}`;
  await vi.waitFor(() => request(`${server}/status`), { timeout: 60_000 });
  const session = (await request(`${server}/session`, { capabilities: {} })) as { sessionId: string };
  return (command, body) => request(`${server}/session/${session.sessionId}/${command}`, body);
}
