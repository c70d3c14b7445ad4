// Stands for another tool's preload. The pages say whether it ran in the process that made them.
globalThis.preloaded = true;
