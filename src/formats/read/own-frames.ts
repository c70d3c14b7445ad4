import { PairTable } from '../../base/pair-table';
import type { AllocationTable } from '../../profile/memory';
import { NONE } from '../../profile/model';
import { nameUnder, OWN_SCHEME } from '../../profile/own-files';
import { FunctionKind, SampleKind } from '../../profile/records';
import { LIMITS } from '../refusals';
import type { DecodedStream } from './stream-decoder';

const Role = { program: 0, passThrough: 1, own: 2 } as const;
/** In place of a stack id. */
const OWN = -1;
/** The function in src/tracking/pass-through.ts that stands for a tracked one. */
const WRAPPER = 'trackedCall';

/** The function in src/index.ts that calls labelled code. */
const LABELS_WRAPPER = 'profiler:withLabels';
/** Beside it: what loads the rest, on its first call. */
const LOADER = 'withRequire';
/** The code that runs between the program's own, in a copy's home folder. */
const OWN_FOLDERS = ['tracking', 'instrument', 'labels', 'traces', 'runners'];

/** JavaScript that is stuck adds no record to a rotating stream, so folders are also told from what the engine wrote. */
function ownFoldersOf({ calls, description, functions, scripts }: DecodedStream): string[] {
  const { home } = JSON.parse(description) as { home?: string };
  const folders = new Set(calls.ownFolders);
  if (home) for (const name of OWN_FOLDERS) folders.add(`${home}/${name}`);
  for (const { name, script } of functions) {
    const otherHome =
      name === LABELS_WRAPPER &&
      /^(.*[\\/]profiler[\\/]dist)[\\/]index\.js$/s.exec(scripts[script - 1]?.name ?? '');
    if (otherHome && folders.size < LIMITS.folders) folders.add(`${otherHome[1]}/labels`);
  }
  return [...folders];
}

function roleOf(scriptName: string, folders: readonly string[]): number {
  for (const folder of folders) {
    const name = nameUnder(scriptName, folder);
    if (name !== scriptName) return name === `${OWN_SCHEME}pass-through.js` ? Role.passThrough : Role.own;
  }
  return Role.program;
}

/**
 * Takes the code of tracking and labels out of a stream's stacks: its wrappers vanish, and samples in the rest of it become the
 * profiler's own time. What it allocated counts for nothing. Returns the frames that stood directly under a tracked call's wrapper.
 */
export function removeOwnFrames(stream: DecodedStream, allocations?: AllocationTable): Set<number> {
  const { calls, stackParents, stackFrames, samples } = stream;
  const trackedFrames = new Set<number>();
  const folders = ownFoldersOf(stream);
  const scriptRoles = [Role.program, ...stream.scripts.map(({ name }) => roleOf(name, folders))];
  const roles = stream.functions.map(({ name, script }) =>
    name === LABELS_WRAPPER ? Role.passThrough : scriptRoles[script],
  );
  if (roles.every((role) => role === Role.program)) return trackedFrames;
  const frameRoles = new Uint8Array(stream.frames.length);
  for (let row = 0; row < frameRoles.length; row++) frameRoles[row] = roles[stream.frames[row].function - 1];
  const functionOf = (stack: number) =>
    stream.functions[stream.frames[stackFrames[stack - 1] - 1].function - 1];

  const shown = new PairTable();
  shown.reserve(stackFrames.length);
  const newIds = new Int32Array(stackFrames.length + 1);
  /** Whether the innermost JavaScript of the stack is a wrapper's. */
  const endsInWrapper = new Uint8Array(stackFrames.length + 1);
  for (let id = 1; id < newIds.length; id++) {
    const parent = stackParents[id - 1];
    const frame = stackFrames[id - 1];
    let role = frameRoles[frame - 1];
    if (endsInWrapper[parent] === 1 && role === Role.program) {
      const [wrapper, fn] = [functionOf(parent), functionOf(id)];
      if (wrapper.name === WRAPPER && fn.kind === FunctionKind.javascript) trackedFrames.add(frame);
      if (wrapper.name === LABELS_WRAPPER && wrapper.script === fn.script && fn.name === LOADER)
        role = Role.own;
    }
    if (role === Role.own || newIds[parent] === OWN) newIds[id] = OWN;
    else newIds[id] = role === Role.passThrough ? newIds[parent] : shown.intern(newIds[parent], frame) + 1;
    endsInWrapper[id] = Number(role === Role.passThrough);
  }

  const isOwnStack = (row: number) => newIds[row + 1] === OWN || endsInWrapper[row + 1] === 1;
  allocations?.stack.forEach((stack, row) => {
    if (isOwnStack(stack)) allocations.bytes[row] = allocations.objects[row] = 0;
    allocations.stack[row] = isOwnStack(stack) ? NONE : newIds[stack + 1] - 1;
  });
  stream.pool?.rows.stack.forEach((stack, row, stacks) => {
    stacks[row] = isOwnStack(stack) ? NONE : newIds[stack + 1] - 1;
  });
  const { stack, kind, context } = samples;
  for (let row = 0; row < stack.length; row++) {
    if (stack[row] === NONE) continue;
    const isOwn = isOwnStack(stack[row]);
    stack[row] = isOwn ? NONE : newIds[stack[row] + 1] - 1;
    if (isOwn) kind[row] = SampleKind.own;
    if (isOwn) context[row] = 0;
  }
  calls.awaitStacks.forEach((stack, number) => calls.awaitStacks.set(number, Math.max(newIds[stack], 0)));
  stream.stackParents = shown.firsts;
  stream.stackFrames = shown.seconds;
  return trackedFrames;
}
