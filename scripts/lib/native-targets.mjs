// Where the native engine runs, for the scripts and binding.gyp. They read the same lists as the package's code.
import { require } from './project.mjs';

export const { platforms, nodeMajors } = require('../../src/sampling/native-targets.json');

/** Whether the engine supports the running Node. */
export const hasNativeEngine =
  platforms.includes(`${process.platform}-${process.arch}`) &&
  nodeMajors.includes(Number.parseInt(process.versions.node));
