import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
  { ignores: ['dist', 'build', '.cache', 'test/**/fixtures'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs' } },
  { files: ['scripts/hosts/apps/next/pages/**/*.js'], languageOptions: { sourceType: 'module' } },
  {
    files: ['{src,test}/**/*.{ts,mts,tsx}'],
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
    // The types of Node 20.19 have these, but Node 22.0 does not.
    files: ['src/**/*.ts'],
    ignores: ['src/wire/crc32.ts'],
    rules: {
      'no-restricted-properties': [
        'error',
        { object: 'process', property: 'getBuiltinModule', message: 'Use base/builtin-module.' },
        { object: 'URL', property: 'parse', message: 'Use URL.canParse.' },
      ],
      'no-restricted-imports': [
        'error',
        { name: 'node:zlib', importNames: ['crc32'], message: 'Use wire/crc32.' },
      ],
    },
  },
  {
    // Vitest types its asymmetric matchers as `any`.
    files: ['test/**/*.ts'],
    rules: { '@typescript-eslint/no-unsafe-assignment': 'off' },
  },
);
