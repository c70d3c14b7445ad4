import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { require, run } from './project.mjs';

/** The version and ABI that the headers under an install prefix are for, if it has any. */
export function headersIn(prefix) {
  const path = join(prefix, 'include/node/node_version.h');
  if (!existsSync(path)) return undefined;
  const text = readFileSync(path, 'utf8');
  const defined = (name) => new RegExp(`^#define NODE_${name}_VERSION (\\d+)`, 'm').exec(text)?.[1];
  return { prefix, version: ['MAJOR', 'MINOR', 'PATCH'].map(defined).join('.'), abi: defined('MODULE') };
}

/** Headers for the running Node: those it ships, else those npm is set to use. Else node-gyp must download them. */
export function ownHeaders() {
  return [dirname(dirname(realpathSync(process.execPath))), process.env.npm_config_nodedir]
    .map((prefix) => prefix && headersIn(prefix))
    .find((headers) => headers?.abi === process.versions.modules);
}

/** The variables that aim node-gyp at these headers. It lets variables overrule its flags, so flags will not do. */
export function gypEnvironment(headers) {
  const env = {
    ...process.env,
    JOBS: process.env.JOBS ?? 'max',
    npm_config_loglevel: 'error',
  };
  delete env.npm_config_nodedir;
  if (!headers) return env;
  env.npm_config_nodedir = headers.prefix;
  // A Node that links libuv as a shared library keeps uv.h one folder up.
  if (!existsSync(join(headers.prefix, 'include/node/uv.h'))) {
    env.CXXFLAGS = `${env.CXXFLAGS ?? ''} -I"${join(headers.prefix, 'include')}"`;
  }
  return env;
}

/**
 * Runs the checkout's own node-gyp, or in an installed package the package manager's. It builds against
 * `headers`. Without any, it downloads those of the running Node.
 */
export function runNodeGyp(args, cwd, headers = ownHeaders()) {
  const options = { cwd, env: gypEnvironment(headers) };
  let script = process.env.npm_config_node_gyp;
  try {
    script = require.resolve('node-gyp/bin/node-gyp.js');
  } catch {
    // Development dependencies are absent from an installed package.
  }
  if (script) run(process.execPath, [script, ...args], options);
  else run('node-gyp', args, options);
}
