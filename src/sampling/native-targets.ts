// Where the native engine runs. The lists are JSON so that the install script can read them before anything is
// compiled. The C library is no part of the rule, as one file serves both glibc and musl.
import { abis, nodeMajors, platforms } from './native-targets.json';

/** The Node majors that have a native engine, oldest first. */
export const NATIVE_NODE_MAJORS: readonly number[] = nodeMajors;

/** A Node, described as `process` describes the running one. */
export interface Target {
  readonly platform: string;
  readonly arch: string;
  readonly versions: { readonly node: string };
}

/** Why no build could give this Node the native engine. Undefined if the engine supports it. */
export function whyNoNativeEngine({ platform, arch, versions }: Target = process): string | undefined {
  if (!platforms.includes(`${platform}-${arch}`)) return `there is no native engine for ${platform}-${arch}`;
  const major = parseInt(versions.node);
  if (nodeMajors.includes(major)) return undefined;
  return `there is no native engine for Node ${major}, only for Node ${nodeMajors.join(', ')}`;
}

/** The `process.versions.modules` of a Node that has a native engine. */
export function abiOf(nodeVersion: string): string {
  return (abis as Record<number, string>)[parseInt(nodeVersion)];
}
