import { readFileSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { causeOf } from '../../base/messages';
import { WINDOWS_PATH } from '../../base/paths';
import { MapStatus } from '../../profile/records';
import { cleanMap, parseMap } from '../../wire/clean-map';
import { decodeDataUrl, isDataUrl, savedLocation, savedName, SOURCE_CODE } from '../../wire/script-names';
import { withSourceRoot } from '../../wire/source-url';
import { mapWithoutText } from '../../wire/without-text';

const LARGEST_FILE_BYTES = 64 * 2 ** 20;

interface SourceMap {
  readonly mappings?: unknown;
  readonly sections?: unknown;
  readonly sourceRoot?: string;
  readonly sources?: readonly string[];
  readonly sourcesContent?: readonly (string | null)[];
}

/** A script's map as it may be saved, with the original files that it does not hold. */
export interface CapturedMap {
  readonly status: MapStatus;
  readonly location: string;
  readonly content: string;
  /** The map without its sources, or why it is unreadable. */
  bareContent(): string;
  readonly originals: ReadonlyMap<string, string>;
  /** Whether a URL in the map had a part that we never save. If so, an inline map must be masked in the source. */
  readonly hadPrivateNames: boolean;
}

/**
 * Reads a regular local file, and throws for anything else. A pipe could block the host, and we never use the network.
 */
export function readLocal(url: URL): string {
  if (url.protocol !== 'file:') throw new Error(`${url.href} is not a local file`);
  const stats = statSync(url);
  if (!stats.isFile() || stats.size > LARGEST_FILE_BYTES) {
    throw new Error(`${fileURLToPath(url)} is not a regular file of at most 64 MiB`);
  }
  return new TextDecoder().decode(readFileSync(url));
}

/**
 * Where an address in a script or its map leads. Tools on Windows write paths there too. A share on another server than
 * the script's own is refused, since Windows would connect to it.
 */
export function urlFrom(address: string, base: URL): URL {
  const path =
    WINDOWS_PATH.test(address) && address.replaceAll('\\', '/').replace(/[%?#]/g, encodeURIComponent);
  const url = path ? new URL(`file:${path}`) : new URL(address, base);
  if (url.protocol === 'file:' && url.host !== '' && url.host !== base.host)
    throw new Error(`${url.href} is not a local file`);
  return url;
}

function readOriginals(map: SourceMap, base: () => URL): Map<string, string> {
  const originals = new Map<string, string>();
  const root = savedLocation(map.sourceRoot ?? '');
  let room = LARGEST_FILE_BYTES;
  map.sources?.forEach((given, index) => {
    if (typeof map.sourcesContent?.[index] === 'string' || room <= 0) return;
    try {
      const entry = savedName(given);
      // A map can name any file, and profiles get shared. So only source code is read, and a link must lead to code
      // too.
      const url = urlFrom(withSourceRoot(root, entry), base());
      if (originals.has(entry) || !SOURCE_CODE.test(url.pathname) || !SOURCE_CODE.test(realpathSync(url)))
        return;
      const text = readLocal(url);
      room -= text.length;
      originals.set(entry, text);
    } catch {
      // The map still gives positions.
    }
  });
  return originals;
}

export function urlOfScript(name: string): URL {
  return isAbsolute(name) ? pathToFileURL(name) : new URL(name);
}

/** Reads the map that a script names. `name` is the script's saved name. */
export function captureSourceMap(name: string, mapUrl: string, keepSources: boolean): CapturedMap {
  const isInline = isDataUrl(mapUrl);
  // The address is cleaned first, since the message about an unreadable map may quote it.
  const address = isInline ? '' : savedLocation(mapUrl);
  const base = () => (isInline ? urlOfScript(name) : urlFrom(address, urlOfScript(name)));
  try {
    const map = parseMap(isInline ? decodeDataUrl(mapUrl) : readLocal(base())) as SourceMap;
    if (typeof map.mappings !== 'string' && !Array.isArray(map.sections))
      throw new Error('it is not a source map');
    const { json, hadPrivateNames } = cleanMap(map, keepSources);
    const staysInSource = isInline && keepSources && !hadPrivateNames;
    return {
      status: staysInSource ? MapStatus.inlineInSource : MapStatus.saved,
      location: isInline ? '' : fileURLToPath(base()),
      content: staysInSource ? '' : json,
      bareContent: () => (keepSources ? mapWithoutText(map) : json),
      originals: keepSources ? readOriginals(map, base) : new Map(),
      hadPrivateNames,
    };
  } catch (error) {
    // A syntax error quotes the text around it, which may be source.
    const cause = error instanceof SyntaxError ? 'it is not valid JSON' : causeOf(error);
    return {
      status: MapStatus.unreadable,
      location: address,
      content: cause,
      bareContent: () => cause,
      originals: new Map(),
      hadPrivateNames: false,
    };
  }
}
