import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** Each folder of src/, and the others that it may import. */
const LAYERS = {
  profile: [],
  stats: [],
  sampling: ['profile', 'push'],
  labels: ['profile', 'sampling'],
  tracking: ['profile', 'sampling', 'labels'],
  instrument: ['profile', 'sampling', 'tracking', 'sources'],
  counting: ['profile', 'sampling'],
  sources: ['profile'],
  formats: ['profile'],
  analysis: ['profile', 'stats'],
  report: ['profile', 'stats', 'analysis', 'formats', 'sources'],
  html: ['profile', 'stats', 'analysis', 'sources', 'report'],
  viewer: ['profile', 'stats', 'analysis', 'report', 'html'],
  api: ['profile', 'stats', 'analysis', 'formats', 'sources', 'report', 'html'],
  bench: ['profile', 'stats', 'analysis', 'formats', 'api', 'sampling'],
  push: ['profile', 'sampling', 'formats', 'analysis'],
  attach: ['profile', 'sampling', 'formats', 'analysis', 'report'],
  cli: [
    'profile',
    'stats',
    'analysis',
    'formats',
    'sources',
    'report',
    'html',
    'api',
    'sampling',
    'instrument',
    'bench',
    'push',
    'attach',
  ],
};

/** These must also run in a browser. */
const WITHOUT_NODE = ['analysis', 'stats', 'viewer'];

function importsOnly(files, allowed, extraPatterns = []) {
  const forbidden = Object.keys(LAYERS).filter((layer) => !allowed.includes(layer));
  const patterns = [
    {
      regex: `^(\\.\\.?/)+(${[...forbidden, 'scripts', 'test'].join('|')})/`,
      message: `This file may import only from: ${allowed.join(', ')}.`,
      allowTypeImports: true,
    },
    ...extraPatterns,
  ];
  return { files, rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  { ignores: ['dist', 'build', '.cache', 'test/**/fixtures'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs' } },
  { files: ['scripts/hosts/apps/next/pages/**/*.js'], languageOptions: { sourceType: 'module' } },
  {
    files: ['{src,test}/**/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/consistent-type-imports': ['error', { disallowTypeAnnotations: false }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    // Vitest types its asymmetric matchers as `any`.
    files: ['test/**/*.ts'],
    rules: { '@typescript-eslint/no-unsafe-assignment': 'off' },
  },
  Object.entries(LAYERS).map(([layer, below]) =>
    importsOnly(
      [`src/${layer}/**/*.{ts,tsx}`],
      [layer, ...below],
      WITHOUT_NODE.includes(layer)
        ? [{ regex: '^node:', message: 'This layer also runs in a browser.' }]
        : [],
    ),
  ),
  // The entry points load in the profiled process, so they reach all else by `require`, on first use.
  importsOnly(['src/*.ts'], ['sampling', 'profile', 'push']),
);
