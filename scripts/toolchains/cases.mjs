// Each case is a project that calls `checkout` of src/shop.ts. `build` and `run` are Node's arguments. A case with
// `request` is a server, which gets that one request.

export const PUBLISHED_BEFORE = '2026-12-31T00:00:00Z';

const TYPESCRIPT = { typescript: '6.0.3' };
const VITE = { vitest: '5.1.2', vite: '8.4.6', tsx: '4.23.16' };
const JEST = {
  jest: '30.5.2',
  'ts-jest': '29.4.16',
  '@swc/jest': '0.2.39',
  '@swc/core': '1.16.32',
  '@babel/preset-typescript': '7.29.17',
  '@babel/plugin-transform-modules-commonjs': '7',
  ...TYPESCRIPT,
};
const NEST = {
  '@nestjs/core': '12.7.0',
  '@nestjs/common': '12',
  '@nestjs/cli': '12.0.15',
  '@swc/cli': '0.8.2',
  '@swc/core': '1.16.32',
  ...TYPESCRIPT,
};
const NEXT = {
  next: '16.5.3',
  react: '19.3.1',
  'react-dom': '19.3.1',
  '@types/node': '20',
  '@types/react': '19',
  ...TYPESCRIPT,
};

const MAIN = { 'src/main.ts': "import { checkout } from './shop';\nvoid checkout();\n" };
const TEST =
  "import { checkout } from './src/shop';\ntest('checkout', async () => { await checkout(); }, 100000);\n";

function tsconfig(more = {}) {
  const compilerOptions = {
    target: 'es2022',
    module: 'node20',
    sourceMap: true,
    noCheck: true,
    types: [],
    ...more,
  };
  return { 'tsconfig.json': JSON.stringify({ compilerOptions, include: ['src'] }) };
}

const vitest = (pool) => ({
  packages: VITE,
  files: { 'shop.test.ts': `import { test } from 'vitest';\n${TEST}` },
  run: ['node_modules/vitest/vitest.mjs', 'run', '--no-cache', `--pool=${pool}`],
  // It gives V8 no source map.
  isMatched: true,
});

const viteServer = (load) => ({
  packages: VITE,
  files: {
    'run.mjs': `import { createServer } from 'vite';
      const server = await createServer({ cacheDir: 'cache', server: { middlewareMode: true, ws: false } });
      await (await server.${load}('/src/shop.ts')).checkout();
      await server.close();`,
  },
  run: ['run.mjs'],
});

const jest = (transformer) => ({
  packages: JEST,
  files: {
    ...tsconfig({ isolatedModules: true }),
    'shop.test.ts': TEST,
    'jest.config.json': JSON.stringify({
      transform: { '\\.ts$': transformer },
      cacheDirectory: '<rootDir>/cache',
    }),
  },
  run: ['node_modules/jest/bin/jest.js', '--runInBand', '--no-watchman'],
});

const nest = (builder) => ({
  packages: NEST,
  files: {
    ...tsconfig({
      experimentalDecorators: true,
      emitDecoratorMetadata: true,
      rootDir: 'src',
      outDir: 'dist',
    }),
    'nest-cli.json': JSON.stringify({ sourceRoot: 'src' }),
    'src/main.ts': `import { Injectable, Module } from '@nestjs/common';
      import { NestFactory } from '@nestjs/core';
      import { checkout } from './shop';
      @Injectable() class Shop { run() { return checkout(); } }
      @Module({ providers: [Shop] }) class App {}
      void NestFactory.createApplicationContext(App).then((app) => app.get(Shop).run());`,
  },
  build: ['node_modules/@nestjs/cli/bin/nest.js', 'build', '--builder', builder],
  run: ['dist/main.js'],
});

const NEXT_COMMAND = ['--require', './offline.cjs', 'node_modules/next/dist/bin/next'];
const ON_LOOPBACK = ['--hostname', '127.0.0.1', '--port', '0'];

/** Next's minifier replaces this call with the body of its function, so no frame can stand at it. */
const INLINED_BY_NEXT = 'priceAll<Order>(orders)';

const next = (mode, bundler) => ({
  packages: NEXT,
  files: {
    // Next asks the registry for its newest version.
    'offline.cjs': "globalThis.fetch = () => Promise.reject(new Error('offline'));",
    'next.config.js': `module.exports = {
      typescript: { ignoreBuildErrors: true },
      experimental: { serverSourceMaps: true, cpus: 1 },
    };`,
    'app/shop/route.ts': `import { checkout } from '../../src/shop';
      export const dynamic = 'force-dynamic';
      export const GET = async () => new Response(await checkout());`,
  },
  ...(mode === 'start' && { build: [...NEXT_COMMAND, 'build', bundler], inlined: INLINED_BY_NEXT }),
  run: [...NEXT_COMMAND, mode, ...ON_LOOPBACK, ...(mode === 'dev' ? [bundler] : [])],
  request: '/shop',
});

export const CASES = {
  'vitest-forks': vitest('forks'),
  'vitest-threads': vitest('threads'),
  'vite-runner': viteServer('environments.ssr.runner.import'),
  'vite-ssr-load': viteServer('ssrLoadModule'),
  'vite-build': {
    packages: VITE,
    files: MAIN,
    build: ['node_modules/vite/bin/vite.js', 'build', '--ssr', 'src/main.ts', '--sourcemap'],
    run: ['dist/main.mjs'],
  },
  tsx: { packages: VITE, files: MAIN, run: ['node_modules/tsx/dist/cli.mjs', '--no-cache', 'src/main.ts'] },
  'babel-jest': jest([
    'babel-jest',
    { presets: ['@babel/preset-typescript'], plugins: ['@babel/plugin-transform-modules-commonjs'] },
  ]),
  'ts-jest': jest('ts-jest'),
  'swc-jest': jest('@swc/jest'),
  'nest-tsc': nest('tsc'),
  'nest-swc': nest('swc'),
  'next-dev-turbopack': next('dev', '--turbopack'),
  'next-build-turbopack': next('start', '--turbopack'),
  'next-dev-webpack': next('dev', '--webpack'),
  'next-build-webpack': next('start', '--webpack'),
};
