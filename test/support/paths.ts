import { join } from 'node:path';
import { whyNoNativeEngine } from '../../src/sampling/native-targets';

export const projectRoot = join(__dirname, '..', '..');

/** The built package's entry points. */
export const indexPath = join(projectRoot, 'dist', 'index.js');
export const registerPath = join(projectRoot, 'dist', 'register.js');
export const cliPath = join(projectRoot, 'dist', 'cli', 'main.js');

export const nodeMajor = Number(process.versions.node.split('.')[0]);

/** Whether the native engine is expected to run here. */
export const platformHasAddon = whyNoNativeEngine() === undefined;
