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

/** The slowest come first, so that the jobs end together. */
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
