// The call tree of a V8 profile, as a .cpuprofile, a .heapprofile or a trace has it: checked, and brought into one layout.
import * as v from 'valibot';
import { classifyLabel } from '../../profile/frame-labels';
import { nodeFromProtocol, type V8Node } from '../../wire/v8-profile';
import * as checks from './checks';

const { amount, checkLimit, coordinate, integer, malformed, natural, optionalText } = checks;

/** The script id of a JavaScript function whose file names no script for it. */
export const UNKNOWN_SCRIPT = '?';

const CallFrame = v.object({
  functionName: optionalText,
  url: optionalText,
  scriptId: v.nullish(v.union([v.string(), v.number()]), 0),
  lineNumber: coordinate,
  columnNumber: coordinate,
});
const counts = {
  hitCount: v.nullish(natural),
  /** A heap profile has bytes, and perhaps objects, in the place of hits. */
  selfSize: v.optional(amount),
  selfCount: v.optional(amount),
  positionTicks: v.nullish(v.array(v.object({ line: coordinate, ticks: natural })), []),
};
export const FlatNode = v.object({
  id: integer,
  callFrame: CallFrame,
  children: v.nullish(v.array(integer), () => []),
  parent: v.nullish(integer),
  ...counts,
});
const NestedNode = v.object({
  id: v.nullish(integer),
  ...CallFrame.entries,
  /** Converters mix the layouts. */
  callFrame: v.optional(CallFrame),
  children: v.nullish(v.array(v.unknown()), []),
  ...counts,
});
export type FlatNode = v.InferOutput<typeof FlatNode>;
type CallFrame = FlatNode['callFrame'];

/** Converts the nested layout to the flat one. It counts lines and columns from 1 instead of 0, and may have no ids. */
export function flatten(head: unknown, input: string, format: string): FlatNode[] {
  const nodes: FlatNode[] = [];
  const pending: { value: unknown; parent?: number }[] = [{ value: head }];
  for (let next; (next = pending.pop());) {
    const node = checks.parseShape(NestedNode, next.value, input, format);
    const id = node.id ?? -1 - nodes.length;
    const { callFrame = { ...node, lineNumber: node.lineNumber - 1, columnNumber: node.columnNumber - 1 } } =
      node;
    nodes.push({ ...node, id, callFrame, children: [], parent: next.parent });
    for (const value of node.children) pending.push({ value, parent: id });
  }
  return nodes;
}

function namedScript({ scriptId, url }: CallFrame): string | undefined {
  // Converters leave out the script's id. The URL then stands in for it, unless it is V8's mark for its own runtime.
  return String(scriptId).replace(/^0?$/, () => (url === 'native V8Runtime' ? '' : url)) || undefined;
}

/**
 * V8 gives native code no script and no line. But a file that names no script at all has left them out, and its
 * functions are taken as JavaScript.
 */
function scriptIdOf(frame: CallFrame, namesScripts: boolean): string {
  const isNative = classifyLabel(frame.functionName) ?? (namesScripts && frame.lineNumber < 0);
  return namedScript(frame) ?? (isNative ? '0' : UNKNOWN_SCRIPT);
}

/** Checks that the nodes are one tree, whether they name their children or their parents, and puts its root first. */
export function toTree(nodes: readonly FlatNode[], input: string, format: string): V8Node[] {
  checkLimit(input, 'distinct frames', nodes.length);
  const refuse = (fault: string) => malformed(input, format, fault);
  const byId = new Map(nodes.map((node) => [node.id, node]));
  if (byId.size < nodes.length) throw refuse('two nodes have the same id');
  const children = new Set<number>();
  for (const node of nodes) {
    for (const child of node.children) {
      if (!byId.has(child)) throw refuse(`node ${node.id} has a child ${child} that is not in the file`);
      if (children.has(child)) throw refuse(`node ${child} has two parents`);
      children.add(child);
    }
  }
  const roots = nodes.filter(({ id, parent }) => {
    const above = children.has(id) || typeof parent !== 'number' ? undefined : byId.get(parent);
    above?.children.push(id);
    return !above && !children.has(id);
  });
  const tree = roots.slice(0, 1).map((node) => ({ node, depth: 0 }));
  for (const { node, depth } of tree) {
    checkLimit(input, 'frames in a stack', depth);
    for (const child of node.children) tree.push({ node: byId.get(child)!, depth: depth + 1 });
  }
  if (tree.length === 0 || tree.length < nodes.length) throw refuse('its nodes do not form one tree');
  const namesScripts = nodes.some(({ callFrame }) => namedScript(callFrame));
  const converted = tree.map(({ node: { id, children, callFrame, positionTicks } }) =>
    nodeFromProtocol({
      id,
      children,
      callFrame: { ...callFrame, scriptId: scriptIdOf(callFrame, namesScripts) },
      positionTicks: positionTicks.filter(({ ticks }) => ticks > 0),
    }),
  );
  const [top] = converted;
  // V8's root is no function. A converter's may be one, and then needs a root above it.
  if (/^(?:\(root\)|root|)$/.test(top.name) && top.url === '') return converted;
  return [{ ...top, id: NaN, children: [top.id] }, ...converted];
}
