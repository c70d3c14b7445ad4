import { pathToFileURL } from 'node:url';
import spawn from 'cross-spawn';

/** How long to wait for the command to fail. One that still runs after this is taken to be the browser itself. */
const WAIT_FOR_FAILURE_MS = 1500;

function opener(): string {
  if (process.env.BROWSER) return process.env.BROWSER;
  if (process.platform === 'darwin') return 'open';
  return process.platform === 'win32' ? 'explorer' : 'xdg-open';
}

/** Resolves with why the file could not be opened, if it could not. The browser outlives this process. */
export function openInBrowser(path: string): Promise<string | undefined> {
  const command = opener();
  return new Promise((resolve) => {
    const child = spawn(command, [pathToFileURL(path).href], { stdio: 'ignore', detached: true });
    const timer = setTimeout(resolve, WAIT_FOR_FAILURE_MS, undefined);
    const end = (fault?: string) => {
      clearTimeout(timer);
      resolve(fault);
    };
    child.unref();
    child.on('error', () => end(`${command} could not be started`));
    // Windows Explorer ends with 1 when all is well.
    child.on('exit', (code) =>
      end(code && command !== 'explorer' ? `${command} ended with ${code}` : undefined),
    );
  });
}
