// As much of Playwright's Locator as the tests use, for a browser that speaks only classic WebDriver.
import { vi } from 'vitest';

export interface LocatorHost {
  evaluate<Result>(script: string): Promise<Result>;
  readonly mouse: Record<'down' | 'up', () => Promise<void>> & { move(x: number, y: number): Promise<void> };
  readonly keyboard: { type(text: string): Promise<void> };
}

type Box = Record<'x' | 'y' | 'width' | 'height', number>;
type NameOptions = { name?: string | RegExp; exact?: boolean };

/** The elements that have a role without saying so. */
const IMPLIED_ROLES: Record<string, string | undefined> = {
  button: 'button',
  checkbox: '[type=checkbox]',
  heading: 'h1, h2, h3, h4',
  link: 'a[href]',
  navigation: 'nav',
  radio: '[type=radio]',
  region: 'section[aria-label]',
  searchbox: '[type=search]',
};
const LABEL = `(one.getAttribute('aria-label') ?? one.labels?.[0]?.textContent)`;

/** An expression that tests another's text as Playwright does: by default, for a part of it and in any case. */
function textTest(expression: string, wanted: string | RegExp, exact = false): string {
  const text = `(${expression} ?? '').replace(/\\s+/g, ' ').trim()`;
  if (typeof wanted !== 'string') return `${String(wanted)}.test(${text})`;
  if (exact) return `${text} === ${JSON.stringify(wanted)}`;
  return `${text}.toLowerCase().includes(${JSON.stringify(wanted.toLowerCase())})`;
}

export class WebDriverLocator {
  /** `found` is an expression that gives an array of elements in the page. */
  constructor(
    private readonly host: LocatorHost,
    private readonly found = '[document]',
  ) {}

  page = () => this.host;
  first = () => this.nth(0);
  last = () => this.nth(-1);
  nth = (index: number) => new WebDriverLocator(this.host, `[${this.found}.at(${index})].filter(Boolean)`);

  locator = (selector: string, { hasText }: { hasText?: string | RegExp } = {}) =>
    this.#inside(selector, hasText === undefined ? 'true' : textTest('one.textContent', hasText));

  getByLabel = (label: string, { exact }: NameOptions = {}) =>
    this.#inside('*', textTest(LABEL, label, exact));

  getByRole = (role: string, { name, exact }: NameOptions = {}) =>
    this.#inside(
      [`[role=${role}]`, IMPLIED_ROLES[role] ?? []].flat().join(),
      name === undefined ? 'true' : textTest(`${LABEL} ?? one.textContent`, name, exact),
    );

  count = () => this.host.evaluate<number>(`${this.found}.length`);
  all = async () => Array.from({ length: await this.count() }, (_, index) => this.nth(index));
  isVisible = () => this.host.evaluate<boolean>(`${this.found}.some((one) => one.checkVisibility())`);
  allTextContents = () => this.host.evaluate<string[]>(`${this.found}.map((one) => one.textContent)`);
  textContent = () => this.#withOne<string>('one.textContent');
  innerText = () => this.#withOne<string>('one.innerText');
  innerHTML = () => this.#withOne<string>('one.innerHTML');
  inputValue = () => this.#withOne<string>('one.value');
  getAttribute = (name: string) => this.#withOne<string | null>(`one.getAttribute(${JSON.stringify(name)})`);
  boundingBox = () => this.#withOne<Box>('one.getBoundingClientRect().toJSON()');
  waitFor = () => this.#withOne('null');
  focus = () => this.#withOne('one.focus()');
  scrollIntoViewIfNeeded = () => this.#withOne(`one.scrollIntoView({ block: 'nearest', inline: 'nearest' })`);

  async hover({ position }: { position?: { x: number; y: number } } = {}): Promise<void> {
    await this.scrollIntoViewIfNeeded();
    // The first box of a link that wraps, since the middle of them all may be outside it.
    const { x, y, width, height } = await this.#withOne<Box>('one.getClientRects()[0].toJSON()');
    await this.host.mouse.move(x + (position?.x ?? width / 2), y + (position?.y ?? height / 2));
  }

  async click(): Promise<void> {
    await this.hover();
    await this.host.mouse.down();
    await this.host.mouse.up();
  }

  async fill(text: string): Promise<void> {
    await this.#withOne('(one.focus(), one.select())');
    await this.host.keyboard.type(text || '\ue003');
  }

  /** Sets the choice from a script, as Playwright does. */
  selectOption = (label: string) =>
    this
      .#withOne(`(one.selectedIndex = [...one.options].findIndex((option) => option.label === ${JSON.stringify(label)}),
      one.dispatchEvent(new Event('change', { bubbles: true })))`);

  #inside(selector: string, test: string): WebDriverLocator {
    const all = `${this.found}.flatMap((root) => [...root.querySelectorAll(${JSON.stringify(selector)})])`;
    return new WebDriverLocator(this.host, `[...new Set(${all})].filter((one) => ${test})`);
  }

  /** Waits until there is an element, which must be the only one, and evaluates an expression about `one`. */
  async #withOne<Result>(expression: string): Promise<Result> {
    const script = `${this.found}.map((one, _, all) => (all.length > 1 ? null : ${expression}))`;
    const results = await vi.waitUntil(
      () => this.host.evaluate<Result[]>(script).then((all) => all.length > 0 && all),
      { timeout: 60_000 },
    );
    if (results.length > 1) throw new Error(`${results.length} elements match ${this.found}`);
    return results[0];
  }
}
