// Which runtimes this package admits. The stub includes this file, and runs on any of them.

/** As `engines` in package.json has it. */
export const OLDEST_NODE = '20.19';

/** The name of the runtime, if it only passes for Node. */
export function otherRuntime(): string | undefined {
  return ['Electron', 'Bun', 'Deno'].find((name) => name.toLowerCase() in process.versions);
}

export function isNodeTooOld(): boolean {
  const [major, minor] = process.versions.node.split('.').map(Number);
  const [leastMajor, leastMinor] = OLDEST_NODE.split('.').map(Number);
  return (major - leastMajor || minor - leastMinor) < 0;
}
