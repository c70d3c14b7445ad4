// Which folder may depend on which. A folder may always depend on itself, and includes its subfolders that have no row.

/** Every folder of src/ may also import these. */
const GROUND = ['base', 'profile'];

/** Each of these may import those before it. */
function inOrder(folders: readonly string[], below: readonly string[]): Record<string, string[]> {
  return Object.fromEntries(folders.map((folder, at) => [folder, [...below, ...folders.slice(0, at)]]));
}

const IN_THE_HOST = ['labels', 'tracking', 'traces', 'counting', 'instrument', 'runners'];
const ANALYSIS = [
  'select',
  'shares',
  'views',
  'findings',
  'memory',
  'bottleneck',
  'calls',
  'stalls',
  'diff',
].map((folder) => `analysis/${folder}`);

const LIBRARY: Record<string, string[]> = {
  stats: [],
  wire: [],
  sources: ['wire'],
  sampling: ['wire'],
  ...inOrder(IN_THE_HOST, ['wire', 'sources', 'sampling']),
  formats: ['wire', 'sources'],
  ...inOrder(ANALYSIS, ['stats']),
  query: ANALYSIS,
  phrases: [...ANALYSIS, 'query'],
  json: [...ANALYSIS, 'query', 'phrases'],
  report: [...ANALYSIS, 'query', 'phrases', 'json'],
  ...inOrder(['html', 'viewer'], ['sources', ...ANALYSIS, 'query', 'phrases']),
  modes: [
    'wire',
    'sources',
    'sampling',
    'traces',
    'counting',
    'instrument',
    'runners',
    'formats',
    'query',
    'report',
  ],
};

const ABOVE_GROUND: Record<string, string[]> = {
  ...LIBRARY,
  // The last row holds the two entry points, which lie in src/ itself.
  ...inOrder(
    ['api', 'attach', 'push', 'bench', 'doctor', 'mcp', 'cli', '.'],
    Object.keys(LIBRARY).filter((folder) => folder !== 'viewer'),
  ),
};

const SRC: Record<string, string[]> = {
  ...inOrder(GROUND, []),
  ...Object.fromEntries(Object.entries(ABOVE_GROUND).map(([folder, rest]) => [folder, [...GROUND, ...rest]])),
};

const BELOW_RESOLVE = ['base', 'platform', 'layout', 'capture', 'stream', 'sources'];

/** No row names platform/linux, so that a port to another system adds one folder beside it. */
const NATIVE: Record<string, string[]> = {
  base: [],
  platform: ['base'],
  'platform/linux': ['base', 'platform'],
  layout: ['base'],
  capture: ['base', 'platform', 'layout'],
  stream: ['base', 'platform'],
  sources: ['base'],
  ...inOrder(['resolve', 'record'], BELOW_RESOLVE),
  standby: ['base', 'platform', 'record'],
  holders: [...BELOW_RESOLVE, 'resolve'],
  engine: [...BELOW_RESOLVE, 'resolve', 'record', 'holders', 'standby'],
};

export const LAYERS: Record<string, Record<string, string[] | undefined>> = { src: SRC, native: NATIVE };

/** These run in the page too. */
export const IN_A_BROWSER = /^src\/(analysis|query|phrases|viewer)\//;

/** These lay out the answers of src/query/, and work none out themselves. */
export const OUTPUTS = /^src\/(api|attach|cli|doctor|html|json|mcp|modes|phrases|report|viewer)\//;

/** These work on saved samples. */
export const READERS =
  /^src\/(analysis|api|attach|cli|doctor|formats|html|json|mcp|phrases|push|query|report|viewer)\//;
