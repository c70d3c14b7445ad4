// The settings of pushing, read from options, flags or variables. No error here repeats a value, since any of them may
// be a misplaced secret.
import { durationFrom, millisIn } from '../../base/durations';
import { checkOptions, checkValue, optionError, type Rule, type Rules, textRule } from '../../base/options';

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
  /** The full address of `/ingest`, without a user or a password. */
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
type Unchecked = Partial<Record<Name, unknown>>;

const MOST_LABELS = 8;
const LONGEST_TEXT = 8192;
/** Half of the 10 s that `docker stop` allows. */
const DEFAULT_WAIT = '5s';

/** Pyroscope's `name` parameter has no escapes, so these patterns allow only what it can parse. */
const SERVICE = /^[\w./-]{1,200}$/;
const LABEL_NAME = /^(?!__|(?:service_name|pyroscope_spy|pid|thread)$)[a-z_]\w{0,99}$/i;
const LABEL_VALUE = /^[^,{}\p{Cc}\p{Cs}]{1,200}$/u;

const secret = (rule: Rule): Rule => ({ ...rule, isSecret: true });

/** A Map is refused too, since its entries would be ignored. */
const isPlainObject = (value: unknown) => Object.prototype.toString.call(value) === '[object Object]';

function isHttpAddress(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, pathname, search, hash } = new URL(text);
  // After an unescaped "/", "?" or "#" in a password, the user would be taken for the host.
  return /^https?:$/.test(protocol) && !`${pathname}${search}${hash}`.includes('@');
}

/** The option `push` itself. */
export const PUSH_OPTION = secret({
  expected: "a string or an object, such as { url: 'http://localhost:4040' }",
  accepts: (value) => typeof value === 'string' || isPlainObject(value),
});

const TEXT = secret({
  expected: `a string of up to ${LONGEST_TEXT} characters`,
  accepts: (value) => typeof value === 'string' && value.length <= LONGEST_TEXT,
});
const HEADER_VALUE = secret(textRule('printable ASCII without spaces', /^[!-~]+$/));
const WAIT = durationFrom('0s', '5m');

/** A text is checked by its rule after it has been trimmed, and only if it is not empty. */
const RULES: Rules<PushOptions> = {
  url: secret({
    expected:
      'an http or https address, such as http://localhost:4040, with special characters of a password percent-encoded',
    accepts: (value) => isHttpAddress(value as string),
  }),
  service: secret(textRule('up to 200 letters, digits and the characters _ . / -', SERVICE)),
  labels: secret({ expected: "an object, such as { region: 'eu' }", accepts: isPlainObject }),
  token: HEADER_VALUE,
  user: TEXT,
  password: TEXT,
  tenant: HEADER_VALUE,
  wait: secret({ ...WAIT, accepts: (value) => value === '0' || WAIT.accepts(value) }),
};

const NAMES = Object.keys(RULES) as Name[];

/** Checks only the keys. Without an address nothing is pushed, so the other values then do not matter. */
const KNOWN_KEYS = Object.fromEntries(
  NAMES.map((name) => [name, secret({ expected: 'anything', accepts: () => true })]),
) as Rules<Unchecked>;

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function checkedLabels(given: unknown, label: string): Record<string, string> {
  if (given === undefined) return {};
  checkValue(label, given, RULES.labels);
  const entries = Object.entries(given as Record<string, unknown>);
  if (entries.length > MOST_LABELS) {
    throw optionError(`${label} has ${entries.length} labels, and at most ${MOST_LABELS} are allowed.`);
  }
  entries.forEach(([name, value], index) => {
    if (!LABEL_NAME.test(name)) {
      throw optionError(
        `${label}: the name of label ${index + 1} must be up to 100 letters, digits and underscores, not begin with a digit or "__", and not be service_name, pyroscope_spy, pid or thread.`,
      );
    }
    if (typeof value !== 'string' || !LABEL_VALUE.test(value.trim())) {
      throw optionError(
        `${label}: the value of "${name}" must be a string of 1 to 200 characters, without commas, braces or control characters.`,
      );
    }
  });
  return Object.fromEntries(entries.map(([name, value]) => [name, (value as string).trim()]));
}

/** `labelOf` names an option, a flag or a variable in an error. Undefined if there is no address. */
function settingsOf(given: Unchecked, labelOf: (name: Name) => string): PushSettings | undefined {
  const text = (name: Exclude<Name, 'labels'>) => {
    if (given[name] === undefined) return undefined;
    checkValue(labelOf(name), given[name], TEXT);
    // A secret that was read from a file often ends in a line break.
    const value = (given[name] as string).trim();
    if (value === '') return undefined;
    checkValue(labelOf(name), value, RULES[name]);
    return value;
  };

  const address = text('url');
  if (address === undefined) return undefined;
  const url = new URL(address);
  const [service, token, tenant] = [text('service'), text('token'), text('tenant')];
  const wait = text('wait') ?? DEFAULT_WAIT;
  const user = text('user') ?? percentDecoded(url.username);
  const password = text('password') ?? percentDecoded(url.password);
  if (user.includes(':'))
    throw optionError(`${labelOf('user')}, or the user in the address, cannot hold a colon.`);
  const basic =
    user || password ? `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}` : undefined;
  if (token && basic)
    throw optionError(`Give either ${labelOf('token')} or a user and a password, not both.`);

  url.username = url.password = url.hash = '';
  url.pathname = `${url.pathname.replace(/(\/ingest)?\/*$/, '')}/ingest`;
  const destination = { url: url.href, authorization: token ? `Bearer ${token}` : basic, tenant };
  return {
    service,
    labels: checkedLabels(given.labels, labelOf('labels')),
    waitMillis: wait === '0' ? 0 : millisIn(wait),
    destination: () => destination,
  };
}

/** The value of the option `push`: an address, or PushOptions. */
export function pushFromOptions(value: unknown): PushSettings | undefined {
  if (value === undefined) return undefined;
  checkValue('The option "push"', value, PUSH_OPTION);
  const given = typeof value === 'string' ? { url: value } : value;
  checkOptions<Unchecked>(given, KNOWN_KEYS, 'push');
  return settingsOf(given, (name) => `The option "push.${name}"`);
}

function parseLabels(text: string, label: string): Record<string, string> {
  const pairs = text.split(/[,\n]/).filter((pair) => pair.trim() !== '');
  if (pairs.some((pair) => !pair.includes('='))) {
    throw optionError(`${label} must be pairs such as region=eu,version=1.4.`);
  }
  return Object.fromEntries(
    pairs.map((pair) => [pair.slice(0, pair.indexOf('=')).trim(), pair.slice(pair.indexOf('=') + 1)]),
  );
}

/**
 * Reads the PROFILER_PUSH_ variables. An empty variable counts as unset. Each entry of `flags` is a flag's name and its
 * text, and overrules that setting's variable.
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
