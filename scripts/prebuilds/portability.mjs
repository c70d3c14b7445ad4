// Checks what a build of the addon asks of the system that loads it.
import { execFileSync } from 'node:child_process';

/** The newest symbol versions that the official Node 20 needs, on x64 and on arm64. Later majors need no less. */
const NEWEST_VERSIONS = { GLIBC: '2.28', GLIBCXX: '3.4.21', CXXABI: '1.3.9' };

/** Official Node needs all of these. musl's loader takes each but the first for itself. */
const LIBRARIES = ['libstdc++.so.6', 'libc.so.6', 'libdl.so.2', 'libm.so.6', 'libpthread.so.0'];

const read = (readelf, file, ...flags) =>
  execFileSync(readelf, ['--wide', ...flags, file], {
    encoding: 'utf8',
    env: { ...process.env, LC_ALL: 'C' },
  });

/** The symbols that a library imports or exports. `version` is such as `GLIBC_2.17`, or undefined. */
export function dynamicSymbols(file, readelf = 'readelf') {
  const rows = read(readelf, file, '--dyn-syms').matchAll(
    / (GLOBAL|WEAK|UNIQUE) .* (UND|\d+) ([^@\s]+)@*(\S+)?/g,
  );
  return [...rows].map(([, binding, section, name, version]) => ({
    name,
    version,
    isImport: section === 'UND',
    isWeak: binding === 'WEAK',
  }));
}

function isTooNew(version) {
  const [family, number] = version.split('_');
  const newest = NEWEST_VERSIONS[family];
  return !newest || number.localeCompare(newest, 'en', { numeric: true }) > 0;
}

/** Throws if the file needs more than official Node does, or a library that musl does not stand in for. */
export function checkPortability(file, readelf = 'readelf') {
  const dynamic = read(readelf, file, '--dynamic');
  const named = (tags) =>
    [...dynamic.matchAll(new RegExp(`\\((?:${tags})\\).*\\[(.*)]`, 'g'))].map((row) => row[1]);
  const faults = [
    ...named('NEEDED').filter((library) => !LIBRARIES.includes(library)),
    ...named('RPATH|RUNPATH').map((folder) => `the folder ${folder}`),
    ...dynamicSymbols(file, readelf)
      .filter(({ isImport, version }) => isImport && version && isTooNew(version))
      .map(({ name, version }) => `${name}@${version}`),
  ];
  if (faults.length > 0)
    throw new Error(`${file} would not load everywhere, as it needs ${faults.join(', ')}`);
}
