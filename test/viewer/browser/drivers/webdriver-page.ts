// As much of Playwright's Page as the tests use, for a browser that speaks only classic WebDriver.
import { WebDriverLocator } from './webdriver-locator';

/** The paths of WebDriver's commands, within a session. */
export type Command = 'url' | 'refresh' | 'execute/sync' | 'window/rect' | 'actions' | 'timeouts';
export type Send = (command: Command, body: object) => Promise<unknown>;

const KEYS: Record<string, string | undefined> = {
  Tab: '\ue004',
  Enter: '\ue007',
  Escape: '\ue00c',
  PageUp: '\ue00e',
  Home: '\ue011',
  ArrowLeft: '\ue012',
  ArrowUp: '\ue013',
  ArrowRight: '\ue014',
  ArrowDown: '\ue015',
};

export class WebDriverPage {
  readonly #document = new WebDriverLocator(this);
  readonly locator = this.#document.locator;
  readonly getByRole = this.#document.getByRole;
  readonly getByLabel = this.#document.getByLabel;

  constructor(private readonly send: Send) {}

  goto = (url: string) => this.send('url', { url });
  reload = () => this.send('refresh', {});
  title = () => this.evaluate<string>('document.title');

  /** The script is an expression, or a block in braces. */
  evaluate<Result>(script: string): Promise<Result> {
    const body = script.startsWith('{') ? script : `return ${script};`;
    return this.send('execute/sync', { script: body, args: [] }) as Promise<Result>;
  }

  /** WebDriver sizes the whole window, with its toolbar. */
  async setViewportSize({ width, height }: { width: number; height: number }): Promise<void> {
    const [across, down] = await this.evaluate<number[]>(
      '[outerWidth - innerWidth, outerHeight - innerHeight]',
    );
    await this.send('window/rect', { width: width + across, height: height + down });
    await this.evaluate(`(async () => {
      while (innerWidth !== ${width} || innerHeight !== ${height}) await new Promise(requestAnimationFrame);
    })()`);
  }

  readonly mouse = {
    move: (x: number, y: number) => this.#point({ type: 'pointerMove', x: Math.round(x), y: Math.round(y) }),
    down: () => this.#point({ type: 'pointerDown', button: 0 }),
    up: () => this.#point({ type: 'pointerUp', button: 0 }),
  };

  readonly keyboard = {
    press: (key: string) => this.keyboard.type(KEYS[key] ?? key),
    type: async (text: string) => {
      const actions = [...text].flatMap((value) => ['keyDown', 'keyUp'].map((type) => ({ type, value })));
      await this.send('actions', { actions: [{ type: 'key', id: 'keyboard', actions }] });
    },
  };

  async #point(action: object): Promise<void> {
    await this.send('actions', { actions: [{ type: 'pointer', id: 'mouse', actions: [action] }] });
  }
}
