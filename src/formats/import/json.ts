// Parses a JSON file within limits, and hands it to the importer of its format.
import type { ImportFormat } from '../../profile/model';
import { checkLimit, has, malformed } from './checks';
import { importCpuProfile } from './cpuprofile';
import { importHeapProfile } from './heapprofile';
import type { LocalSources } from './local-sources';
import { importSpeedscope } from './speedscope';
import { importTrace } from './trace';

/** A file's format, and a chunk for each of its streams. There are no chunks if it is not in that format after all. */
export type Imported = [ImportFormat, Uint8Array[] | undefined];

const LONGEST_PREAMBLE = 4096;
const PROFILE_KEY =
  /"(?:callFrame|functionName|timeDeltas|hitCount|selfSize|traceEvents)"|speedscope\.app|"shared"\s*:\s*\{\s*"frames"/;

/** Comments, or the fence of a Markdown code block, that may come before pasted JSON. */
const PREAMBLE = /^(?:\s+|\/\*[^]*?\*\/|(?:\/\/|#|```).*)*/;

function withoutWrapping(text: string): string {
  const json = text.slice(PREAMBLE.exec(text.slice(0, LONGEST_PREAMBLE))![0].length).trim();
  return json.endsWith('```') ? json.slice(0, -3).trimEnd() : json;
}

/** An object, or a list of them. Folded stacks can begin with a bracket too, as in `[native] read`. */
export function beginsLikeJson(head: string): boolean {
  return /^(?:\[\s*)?\{\s*["}]/.test(withoutWrapping(head));
}

/** A trace that is a bare list may lack its end, so that a tracer which is killed still leaves a valid file. */
function withListClosed(text: string): string {
  if (!text.startsWith('[') || text.endsWith(']')) return text;
  return `${text.endsWith(',') ? text.slice(0, -1) : text}]`;
}

/** Checks the limits before parsing, because running out of memory inside JSON.parse ends the process. */
function checkJsonSize(text: string, input: string): void {
  let [depth, containers, values] = [0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    switch (text[at]) {
      case '"':
        for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === '\\') at++;
        break;
      case '{':
      case '[':
        checkLimit(input, 'levels of JSON nesting', ++depth);
        checkLimit(input, 'JSON objects and arrays', ++containers);
        break;
      case '}':
      case ']':
        depth--;
        break;
      case ',':
        values++;
    }
  }
  checkLimit(input, 'JSON values', values);
}

function traceEventsOf(json: unknown): unknown[] | undefined {
  if (Array.isArray(json)) return json.some((event) => has(event, 'ph')) ? json : undefined;
  // For a time, DevTools saved a trace with its scripts as `{ meta, payload }`.
  const trace = has(json, 'payload') ? json.payload : json;
  return has(trace, 'traceEvents') && Array.isArray(trace.traceEvents) ? trace.traceEvents : undefined;
}

/** Undefined if the text is something else. */
export function importJson(wrapped: string, input: string, sources?: LocalSources): Imported | undefined {
  const text = withoutWrapping(wrapped);
  checkJsonSize(text, input);
  let json: unknown;
  try {
    json = JSON.parse(withListClosed(text));
  } catch (error) {
    if (!PROFILE_KEY.test(text) && !/"ph"\s*:/.test(text)) return undefined;
    const hasEnd = text.endsWith(text.startsWith('[') ? ']' : '}');
    throw malformed(
      input,
      'JSON',
      hasEnd ? (error as Error).message : 'it is cut off, or other text follows it',
    );
  }
  const events = traceEventsOf(json);
  if (events) return ['trace', importTrace(events, input, sources)];
  if (has(json, 'profiles') && has(json, 'shared')) return ['speedscope', importSpeedscope(json, input)];
  // The inspector's answer to Profiler.stop is often saved whole.
  const profile = has(json, 'profile') ? json.profile : json;
  if (has(profile, 'head') && has(profile.head, 'selfSize'))
    return ['heapprofile', importHeapProfile(profile, input)];
  const isV8 = (has(profile, 'nodes') || has(profile, 'head')) && PROFILE_KEY.test(text);
  return isV8 ? ['cpuprofile', importCpuProfile(profile, input, sources)] : undefined;
}
