// Files that users take for profiles, and that are not read. Each is named, with the way to get one that is.
import { unsupported } from '../refusals';

const FOR_TIME = 'To see where time goes, record with `profiler run` or `node --cpu-prof`.';
const FOR_MEMORY = 'To see which calls allocate and leak, record with `profiler run --memory`.';
const THROUGH_SPEEDSCOPE = 'in speedscope (`npx speedscope`), press Export, and give the file that it saves.';
const COLLAPSE = "stackcollapse-perf.pl > out.folded`, with FlameGraph's script, and give out.folded.";

type Kind = readonly [start: RegExp, kind: string, advice: string];

/* eslint-disable no-control-regex -- These are signatures of binary files. */
/** Matched against the bytes, read as Latin-1. */
const BINARY_KINDS: readonly Kind[] = [
  [/^PERFILE2/, "a recording of Linux's perf", `Run \`perf script -F -period -i FILE | ${COLLAPSE}`],
  [
    /^\0{4}(?:\0{4})?\x03\0{7}/,
    'a CPU profile of gperftools',
    'Run `go tool pprof -proto PROGRAM FILE > out.pb.gz`, and give out.pb.gz.',
  ],
  [/^PK\x03\x04/, 'a zip archive', 'Unpack it with `unzip`, and give the profiles in it.'],
  [/^[^]{257}ustar[\0 ]/, 'a tar archive', 'Unpack it with `tar -xf`, and give the profiles in it.'],
  [/^\xfd7zXZ\0/, 'compressed by xz', 'Unpack it with `xz -d`.'],
  [/^BZh\d1AY&SY/, 'compressed by bzip2', 'Unpack it with `bzip2 -d`.'],
];
/* eslint-enable no-control-regex */

const TEXT_KINDS: readonly Kind[] = [
  [
    /^(?:v8-version,\d|shared-library,["/]|profiler,"?begin)/,
    'a V8 log from `node --prof`',
    `Run \`node --prof-process --preprocess FILE > out.v8log.json\`. Open that ${THROUGH_SPEEDSCOPE}`,
  ],
  [
    /^\s*\{\s*"code"\s*:\s*\[\s*\{\s*"name"/,
    'a V8 log from `node --prof-process --preprocess`',
    `Open it ${THROUGH_SPEEDSCOPE}`,
  ],
  [
    /^Statistical profiling result from /m,
    'the summary that `node --prof-process` prints',
    'It has no whole stacks. Give the log that it was made from, to see how to convert that.',
  ],
  [
    /^heap profile: +\d+: +\d+ \[/,
    "a heap profile in pprof's old text format",
    'Run `go tool pprof -proto PROGRAM FILE > out.pb.gz`, and give out.pb.gz.',
  ],
  [
    /^\s*\{\s*"snapshot"\s*:\s*\{/,
    'a V8 heap snapshot',
    `It lists objects, and holds no samples: open it in DevTools' Memory panel. ${FOR_MEMORY}`,
  ],
  [
    /^# ={8}\r?\n# captured on|^\S.{0,99} \d+\.\d{6,9}:\s.{0,99}\r?\n\s+[\da-f]+\s.* \(.*\)\r?$/m,
    'the output of `perf script`',
    `Run \`cat FILE | ${COLLAPSE}`,
  ],
  [
    /^\s*\{\s*"(?:meta"\s*:\s*\{[^]*"stackwalk"|libs"\s*:\s*\[)/,
    'a profile of the Firefox Profiler',
    `Open it at profiler.firefox.com. ${FOR_TIME}`,
  ],
  [
    /^\s*\{\s*"label"\s*:\s*"[^"]*",\s*"duration"/,
    "a recording of Firefox's old Performance panel",
    `Open it ${THROUGH_SPEEDSCOPE}`,
  ],
  [/^\s*\{\s*"version"\s*:\s*1,\s*"recording"/, 'a timeline of Safari', `Open it ${THROUGH_SPEEDSCOPE}`],
  [
    /^# callgrind format|^version: 1\r?\ncreator: /,
    'a profile of callgrind',
    `Open it ${THROUGH_SPEEDSCOPE}`,
  ],
  [
    /^\s*\{\s*"result"\s*:\s*\[\s*\{\s*"scriptId"/,
    'a file of V8 code coverage',
    `It counts calls, and holds no samples. ${FOR_TIME}`,
  ],
  [
    /^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+)?(?:html|svg)[\s>]/i,
    'a web page or an SVG picture',
    'If it shows a profile, give the file that it was made from.',
  ],
];

/** Throws if a file's first bytes show one of these kinds. `text` is the same bytes, decoded. */
export function refuseKnownKinds(head: Buffer, text: string, input: string): void {
  const bytes = head.toString('latin1');
  const known =
    BINARY_KINDS.find(([start]) => start.test(bytes)) ?? TEXT_KINDS.find(([start]) => start.test(text));
  if (known) throw unsupported(input, known[1], known[2]);
}
