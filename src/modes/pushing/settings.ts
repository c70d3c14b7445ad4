// Loaded in the profiled process. No error here repeats a value, since any of them may be a misplaced secret.
import { ProfilerError } from '../../base/errors';
import { millisIn } from '../../sampling/time-limit';

export interface PushOptions {
  /** Pyroscope's address, such as `'http://localhost:4040'`. It may hold a user and a password. */
  readonly url: string;
  /** The `service_name` in Pyroscope. The default is the name in the program's package.json. */
  readonly service?: string;
  /** Up to 8 labels for everything that is sent, such as `{ region: 'eu' }`. */
  readonly labels?: Readonly<Record<string, string>>;
  /** A bearer token. */
  readonly token?: string;
  /** For basic authentication. */
  readonly user?: string;
  /** For basic authentication. */
  readonly password?: string;
  /** Sent as `X-Scope-OrgID`. */
  readonly tenant?: string;
  /** How long an exit may wait for the last files to be sent, from `'0s'` to `'5m'`. The default is `'5s'`. */
  readonly wait?: string;
}

/** Where requests go. Any part of it may be secret. */
export interface Destination {
  /** Of `/ingest` itself, without a user or a password. */
  readonly url: string;
  readonly authorization?: string;
  readonly tenant?: string;
}

export interface PushSettings {
  readonly service?: string;
  readonly labels: Readonly<Record<string, string>>;
  /** The longest wait at exit. */
  readonly waitMillis: number;
  /** A function, so that settings which are logged or turned into JSON give nothing away. */
  readonly destination: () => Destination;
}

type Name = keyof PushOptions;
type Given = Partial<Record<Name, unknown>>;

const NAMES = [
  'url',
  'service',
  'labels',
  'token',
  'user',
  'password',
  'tenant',
  'wait',
] as const satisfies Name[];
const MOST_LABELS = 8;
const LONGEST_TEXT = 8192;
/** Half of the 10 s that `docker stop` allows. */
const DEFAULT_WAIT = '5s';
const LONGEST_WAIT_MILLIS = 300_000;

/** Pyroscope's `name` parameter has no escapes, so these are what it can parse. */
const SERVICE = /^[\w./-]{1,200}$/;
const LABEL_NAME = /^(?!__|(?:service_name|pyroscope_spy|pid|thread)$)[a-z_]\w{0,99}$/i;
const LABEL_VALUE = /^[^,{}\p{Cc}\p{Cs}]{1,200}$/u;
const HEADER_VALUE = /^[!-~]+$/;

const invalid = (message: string) => new ProfilerError('ERR_PROFILER_INVALID_OPTION', message);

const isObject = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === '[object Object]';

function textOf(value: unknown, label: string): string | undefined {
  if (value === undefined) return undefined;
  if (typeof value !== 'string' || value.length > LONGEST_TEXT) {
    throw invalid(`${label} must be a string of up to ${LONGEST_TEXT} characters.`);
  }
  // A secret that was read from a file often ends in a line break.
  return value.trim() || undefined;
}

function parseUrl(text: string, label: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // After an unescaped "/", "?" or "#" in a password, the user would be taken for the host.
  if (!url || !/^https?:$/.test(url.protocol) || `${url.pathname}${url.search}${url.hash}`.includes('@')) {
    throw invalid(
      `${label} must be an http or https address, such as http://localhost:4040, with special characters of a password percent-encoded.`,
    );
  }
  return url;
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function checkedLabels(given: unknown, label: string): Record<string, string> {
  if (given === undefined) return {};
  if (!isObject(given)) throw invalid(`${label} must be an object, such as { region: 'eu' }.`);
  const entries = Object.entries(given);
  if (entries.length > MOST_LABELS) {
    throw invalid(`${label} has ${entries.length} labels, and at most ${MOST_LABELS} are allowed.`);
  }
  entries.forEach(([name, value], index) => {
    if (!LABEL_NAME.test(name)) {
      throw invalid(
        `${label}: the name of label ${index + 1} must be up to 100 letters, digits and underscores, not begin with a digit or "__", and not be service_name, pyroscope_spy, pid or thread.`,
      );
    }
    if (typeof value !== 'string' || !LABEL_VALUE.test(value.trim())) {
      throw invalid(
        `${label}: the value of "${name}" must be a string of 1 to 200 characters, without commas, braces or control characters.`,
      );
    }
  });
  return Object.fromEntries(entries.map(([name, value]) => [name, (value as string).trim()]));
}

function waitMillisIn(text: string, label: string): number {
  const millis = /^0(ms|s|m)?$/.test(text) ? 0 : millisIn(text);
  if (millis <= LONGEST_WAIT_MILLIS) return millis;
  throw invalid(`${label} must be a time such as 5s, from 0s to 5m.`);
}

function settingsOf(given: Given, labelOf: (name: Name) => string): PushSettings | undefined {
  const text = (name: Name) => textOf(given[name], labelOf(name));
  const headerText = (name: Name) => {
    const value = text(name);
    if (value === undefined || HEADER_VALUE.test(value)) return value;
    throw invalid(`${labelOf(name)} must be printable ASCII without spaces.`);
  };
  const address = text('url');
  if (address === undefined) return undefined;
  const url = parseUrl(address, labelOf('url'));
  const service = text('service');
  if (service !== undefined && !SERVICE.test(service)) {
    throw invalid(`${labelOf('service')} must be up to 200 letters, digits and the characters _ . / -.`);
  }

  const [token, tenant] = [headerText('token'), headerText('tenant')];
  const user = text('user') ?? percentDecoded(url.username);
  const password = text('password') ?? percentDecoded(url.password);
  if (user.includes(':'))
    throw invalid(`${labelOf('user')}, or the user in the address, cannot hold a colon.`);
  const basic =
    user || password ? `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}` : undefined;
  if (token && basic) throw invalid(`Give either ${labelOf('token')} or a user and a password, not both.`);

  url.username = url.password = url.hash = '';
  url.pathname = `${url.pathname.replace(/(\/ingest)?\/*$/, '')}/ingest`;
  const destination = { url: url.href, authorization: token ? `Bearer ${token}` : basic, tenant };
  return {
    service,
    labels: checkedLabels(given.labels, labelOf('labels')),
    waitMillis: waitMillisIn(text('wait') ?? DEFAULT_WAIT, labelOf('wait')),
    destination: () => destination,
  };
}

/** The value of the option `push`: an address, or PushOptions. */
export function pushFromOptions(value: unknown): PushSettings | undefined {
  if (value === undefined) return undefined;
  const given = typeof value === 'string' ? { url: value } : value;
  if (!isObject(given)) {
    throw invalid(
      `The option "push" must be a string or an object, such as { url: 'http://localhost:4040' }.`,
    );
  }
  const unknown = Object.keys(given).find((name) => !(NAMES as readonly string[]).includes(name));
  if (unknown !== undefined) {
    const shown = /^\w{1,30}$/.test(unknown) ? `"push.${unknown}"` : 'of that name in "push"';
    throw invalid(`There is no option ${shown}. Its options are ${NAMES.join(', ')}.`);
  }
  return settingsOf(given, (name) => `The option "push.${name}"`);
}

function parseLabels(text: string, label: string): Record<string, string> {
  const pairs = text.split(/[,\n]/).filter((pair) => pair.trim() !== '');
  if (pairs.some((pair) => !pair.includes('='))) {
    throw invalid(`${label} must be pairs such as region=eu,version=1.4.`);
  }
  return Object.fromEntries(
    pairs.map((pair) => [pair.slice(0, pair.indexOf('=')).trim(), pair.slice(pair.indexOf('=') + 1)]),
  );
}

/**
 * Reads PROFILER_PUSH_URL and its kin. An empty variable is an unset one. Each of `flags` stands in for a
 * variable, as the flag's name and its text.
 */
export function pushFromVariables(
  env: Record<string, string | undefined>,
  flags: Partial<Record<Name, readonly [flag: string, text: string | undefined]>> = {},
): PushSettings | undefined {
  const variable = (name: Name) => `PROFILER_PUSH_${name.toUpperCase()}`;
  const labelOf = (name: Name) => (flags[name]?.[1] === undefined ? variable(name) : flags[name][0]);
  const given = Object.fromEntries(NAMES.map((name) => [name, flags[name]?.[1] ?? env[variable(name)]]));
  if (!given.url?.trim()) return undefined;
  return settingsOf({ ...given, labels: parseLabels(given.labels ?? '', labelOf('labels')) }, labelOf);
}
