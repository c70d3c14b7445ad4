// Builds the addons that ship. Each loads on glibc 2.28 or later, and on musl too.
//
// One file can serve both C libraries. musl's loader answers to the names of glibc's libraries and ignores symbol
// versions, and the two lay out alike all that the engine passes to them. What is left is to import nothing that only
// glibc has, which the flags here and in binding.gyp see to.
//
// It runs the compiler itself, since node-gyp would compile all sources anew for each Node major.
import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { addonPath, builtFrom, placeAddon, sourcesDigest } from '../lib/addon.mjs';
import { addonUnits, execute, read, writeUnit } from '../lib/native-sources.mjs';
import { require, root } from '../lib/project.mjs';
import { checkPortability } from './portability.mjs';
import { toolsFor } from './toolchain.mjs';

const OUTPUT = '.cache/addon/shipped';
const OLD_LIBSTDCXX = 'scripts/prebuilds/old-libstdcxx.h';

const gyp = JSON.parse(read(join(root, 'binding.gyp')).replace(/^\s*#.*/gm, '')).targets[0].conditions[0][1];

const COMPILE_FLAGS = [
  // What node-gyp gives every addon.
  ...[
    '-fPIC',
    '-pthread',
    '-fno-rtti',
    '-fno-exceptions',
    '-fno-strict-aliasing',
    '-DBUILDING_NODE_EXTENSION',
  ],
  ...['-DNODE_GYP_MODULE_NAME=profiler', '-DUSING_UV_SHARED=1', '-DUSING_V8_SHARED=1'],
  ...gyp.cflags,
  ...gyp.defines.map((name) => `-D${name}`),
  ...['-Inative', '-include', OLD_LIBSTDCXX, '-ffunction-sections', '-std=gnu++20'],
];

const PROCESSOR_FLAGS = {
  x64: [],
  // The other kind of atomics needs glibc's __getauxval. Return addresses are signed, as many distributions do.
  arm64: ['-mno-outline-atomics', '-mbranch-protection=standard'],
};

const LINK_FLAGS = [
  // node-gyp links one folder down.
  ...gyp.ldflags.map((flag) => flag.replace('=../', '=')),
  ...['-shared', '-s', '-Wl,-z,relro,--gc-sections,--as-needed,--build-id'],
  // `-lc` would make the file ask for glibc's loader by name, so the libraries are spelled out.
  ...['-nodefaultlibs', ...gyp.libraries, '-lstdc++', '-lm', '-lpthread'],
  ...['-l:libc.so.6', '-l:libc_nonshared.a', '-lgcc'],
];

async function runCompiler({ compiler }, args, output) {
  const { error, stderr } = await execute(compiler, [...args, '-o', output]);
  if (error) throw new Error(`the compiler could not make ${output}:\n${stderr || error.message}`);
  return output;
}

async function buildForProcessor(tools, arch, nodes) {
  const flags = [...COMPILE_FLAGS, ...PROCESSOR_FLAGS[arch]];
  const inputs = JSON.stringify([tools, flags, LINK_FLAGS, read(OLD_LIBSTDCXX)]);
  const stamp = { sources: sourcesDigest(), recipe: createHash('sha256').update(inputs).digest('hex') };
  const wanted = nodes.filter(({ abi }) => builtFrom(addonPath(abi, arch)).recipe !== stamp.recipe);
  if (wanted.length === 0) return console.error(`The addons for ${arch} are up to date`);
  console.error(`Building the addons for ${arch}, for Node ${wanted.map((node) => node.version).join(', ')}`);

  const compile = (name, sources, more = []) => {
    const unit = writeUnit(join(OUTPUT, arch, `${name}.cc`), sources);
    return runCompiler(tools, ['-c', unit, ...flags, ...more], `${unit}.o`);
  };
  const { engine, ...common } = addonUnits(arch);
  const commonObjects = Object.entries(common).map(([name, sources]) => compile(name, sources));
  const buildFor = async ({ abi, prefix }) => {
    const headers = [join(prefix, 'include/node'), dirname(require.resolve('node-addon-api'))];
    const engineObject = compile(
      `engine-${abi}`,
      engine,
      headers.map((path) => `-I${path}`),
    );
    const objects = await Promise.all([...commonObjects, engineObject]);
    // conda-forge's own specs would write the toolchain's folder into the file, as a place to look for libraries.
    const specs = `-specs=${join(tools.gccFiles, 'builtin.specs')}`;
    const built = await runCompiler(
      tools,
      [specs, ...objects, ...LINK_FLAGS],
      join(OUTPUT, arch, `${abi}.node`),
    );
    checkPortability(built, tools.readelf);
    placeAddon(built, addonPath(abi, arch), stamp);
  };
  await Promise.all(wanted.map(buildFor));
}

/** Builds those of the addons that are missing or unfit to ship. `folder` holds the toolchain. */
export async function buildForEveryServer(folder, arches, nodes) {
  process.chdir(root);
  await Promise.all(arches.map((arch) => buildForProcessor(toolsFor(folder, arch), arch, nodes)));
}
