import { type ClassifiedFrame, classifyLabel, classifyTag } from '../profile/frame-labels';
import { BUSY_KINDS, FunctionKind, Precision, SampleKind } from '../profile/records';
import type { StreamWriter } from './stream-writer';
import type { V8Node } from './v8-profile';
import { nameWithoutSecrets } from './without-text';

/** What a sample records: its kind, and the id of its stack in the stream, or 0 for no stack. */
export interface SampleLeaf {
  readonly kind: SampleKind;
  readonly stack: number;
}

interface NodeLeaves {
  readonly whole: SampleLeaf;
  readonly onLines: { readonly leaf: SampleLeaf; left: number }[];
  readonly atLine?: (line: number) => SampleLeaf;
}

interface PendingNode {
  readonly id: number;
  readonly parent: number;
  /** Gives the parent's stack at one of its lines. Only JavaScript has this. */
  readonly parentAt?: (line: number) => SampleLeaf;
  readonly inOwnWork: boolean;
}

export function classifyNode({ name, scriptId, url }: V8Node): ClassifiedFrame {
  if (url.startsWith('wasm://')) return classifyTag('wasm', name);
  if (scriptId !== '0') return { name, kind: FunctionKind.javascript, sampleKind: SampleKind.javascript };
  return classifyLabel(name) ?? classifyTag('native', name);
}

/** The id that `ids` has for a key. The first time that a key is seen, `define` makes its id. */
export function interned<Key, Id = number>(ids: Map<Key, Id>, key: Key, define: () => Id): Id {
  const id = ids.get(key) ?? define();
  ids.set(key, id);
  return id;
}

/**
 * Writes the call trees of V8's CpuProfiler as stacks. V8 knows a caller's function but not the call's position, so a
 * caller's frame is placed at its function's start. The innermost frame gets a line with no column, which may be
 * that of a function that V8 inlined into it. The reader works out the rest from the source.
 */
export class V8Stacks {
  readonly #functions = new Map<string, number>();
  readonly #frames = new Map<string, number>();

  /** `scriptOf` gives the id of a JavaScript node's script in the stream. */
  constructor(
    private readonly writer: StreamWriter,
    private readonly scriptOf: (node: V8Node) => number | undefined,
    private readonly isOwnWork: (node: V8Node) => boolean = () => false,
  ) {}

  /**
   * Returns a function that gives the leaf for a node's next sample. V8 says how many of a node's samples fell on
   * each line, but not which ones. So the lines are handed out in turn, each as often as it was hit. Only a trace has
   * each sample's line, which is then passed too. A heap profile has no lines at all, and a whole function is its
   * finest site. So with `isOfHeap`, a script's top level is placed like any other function.
   */
  leavesOf(nodes: readonly V8Node[], isOfHeap = false): (node: number, line?: number) => SampleLeaf {
    const byId = new Map(nodes.map((node) => [node.id, node]));
    const leaves = new Map<number, NodeLeaves>();
    const pending: PendingNode[] = nodes[0].children.map((id) => ({ id, parent: 0, inOwnWork: false }));
    for (let next; (next = pending.pop());) {
      const { id, parent, parentAt, inOwnWork } = next;
      const node = byId.get(id);
      if (!node) continue;
      const kind = classifyNode(node).sampleKind;
      if (kind >= BUSY_KINDS || inOwnWork || this.isOwnWork(node)) {
        leaves.set(id, {
          whole: { kind: kind >= BUSY_KINDS ? kind : SampleKind.own, stack: 0 },
          onLines: [],
        });
        for (const child of node.children) pending.push({ id: child, parent: 0, inOwnWork: true });
        continue;
      }
      const leafAt = (line: number, column: number, under = parent) => ({
        kind,
        stack: this.writer.stack(under, this.#frame(node, line, column)),
      });
      // A script's top level starts at its first character. That position would tell a reader nothing, so it is
      // dropped.
      const isTopLevel = node.name === '' && node.line === 1 && node.column === 1;
      const whole = isTopLevel && !isOfHeap ? leafAt(0, 0) : leafAt(node.line, node.column);
      const isScript = kind === SampleKind.javascript;
      // The lines of a native function are those of its caller.
      const atLine = (line: number) => {
        if (line < 1) return whole;
        if (isScript) return leafAt(line, 0);
        return parentAt && kind === SampleKind.native ? leafAt(0, 0, parentAt(line).stack) : whole;
      };
      const onLines = node.lineHits.map(({ line, hits }) => ({ leaf: atLine(line), left: hits }));
      leaves.set(id, { whole, onLines, atLine });
      for (const child of node.children)
        pending.push({
          id: child,
          parent: whole.stack,
          parentAt: isScript ? atLine : undefined,
          inOwnWork: false,
        });
    }
    return (node, line) => {
      const found = leaves.get(node);
      if (line !== undefined && found?.atLine) return found.atLine(line);
      const onLine = found?.onLines.at(-1);
      if (onLine && --onLine.left <= 0) found?.onLines.pop();
      return onLine?.leaf ?? found?.whole ?? { kind: SampleKind.missed, stack: 0 };
    };
  }

  #frame(node: V8Node, line: number, column: number): number {
    const { kind, name } = classifyNode(node);
    const script = kind === FunctionKind.javascript ? this.scriptOf(node) : undefined;
    const at = (line: number, column: number) =>
      script && line > 0 ? { line, column: Math.max(column, 0) } : undefined;
    const id = interned(this.#functions, `${script} ${kind} ${node.line} ${node.column} ${name}`, () =>
      this.writer.function({
        kind,
        script,
        name: nameWithoutSecrets(kind, name),
        start: at(node.line, node.column),
      }),
    );
    return interned(this.#frames, `${id} ${line} ${column}`, () => {
      const position = at(line, column);
      return this.writer.frame({
        function: id,
        position,
        precision: position ? Precision.approximate : Precision.none,
      });
    });
  }
}
