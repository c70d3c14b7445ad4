import { ddTrace } from './dd-trace.mjs';
import { eslint } from './eslint.mjs';
import { jest } from './jest.mjs';
import { nextBuild, nextDev } from './next.mjs';
import { piscina } from './piscina.mjs';
import { pm2 } from './pm2.mjs';
import { sea } from './sea.mjs';
import { sharp } from './sharp.mjs';
import { sqlite } from './sqlite.mjs';
import { vitest } from './vitest.mjs';
import { webpack } from './webpack.mjs';
import { underPlugAndPlay } from './yarn.mjs';

/**
 * The slowest come first, so that the jobs end together. A program has these keys, of which the first three are needed:
 * - `app`: its folder in ../apps.
 * - `drive(trial)`: starts it and uses it, in the same way in every mode. See ../trial.mjs.
 * - `plain`: patterns that the plain run must match, by the name of what was observed.
 * - `packages`: names from ../versions.json. `install` does any further set-up.
 * - `env`: its variables. `prefix`: the words before each of its commands.
 * - `masks`: see ../masks.mjs. `unstableFiles`: patterns of paths that are not compared.
 * - `oldestMajor`: the first Node that it runs on.
 */
export const PROGRAMS = {
  'next-build-pnp': underPlugAndPlay(nextBuild),
  'next-dev-pnp': underPlugAndPlay(nextDev),
  'next-build': nextBuild,
  'next-dev': nextDev,
  sqlite,
  eslint,
  vitest,
  jest,
  webpack,
  sharp,
  piscina,
  pm2,
  'dd-trace': ddTrace,
  sea,
};
