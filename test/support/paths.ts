import { join } from 'node:path';
import { whyNoNativeEngine } from '../../src/sampling/native-targets';

export const projectRoot = join(__dirname, '..', '..');

/** The built package's entry points. */
export const indexPath = join(projectRoot, 'dist', 'index.js');
export const registerPath = join(projectRoot, 'dist', 'register.js');
export const cliPath = join(projectRoot, 'dist', 'cli', 'main.js');

export const nodeMajor = Number(process.versions.node.split('.')[0]);

/** Whether this Node is of this major, and earlier than this minor. */
export const isEarlyRelease = (major: number, beforeMinor: number) =>
  nodeMajor === major && Number(process.versions.node.split('.')[1]) < beforeMinor;

/** Turns the permission model on. It was renamed in Node 22.13. */
export const permissionFlag = process.allowedNodeEnvironmentFlags.has('--permission')
  ? '--permission'
  : '--experimental-permission';

/**
 * Whether the native engine is expected to run here. A test that needs it, or needs Linux, says so with
 * `runIf(platformHasAddon)`. With PROFILER_ENGINE=inspector, the tests run as they would on a Mac.
 */
export const platformHasAddon =
  process.env.PROFILER_ENGINE !== 'inspector' && whyNoNativeEngine() === undefined;
