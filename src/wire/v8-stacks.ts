import { type FrameSort, sortOfLabel, sortOfTag } from '../profile/frame-labels';
import { BUSY_KINDS, FunctionKind, Precision, SampleKind } from '../profile/records';
import type { StreamWriter } from './stream-writer';
import type { V8Node } from './v8-profile';
import { nameWithoutSecrets } from './without-text';

/** The innermost end of a sample. */
export interface Leaf {
  readonly kind: SampleKind;
  readonly stack: number;
}

export function sortOfNode({ name, scriptId, url }: V8Node): FrameSort {
  if (url.startsWith('wasm://')) return sortOfTag('wasm', name);
  if (scriptId !== '0') return { name, kind: FunctionKind.javascript, sampleKind: SampleKind.javascript };
  return sortOfLabel(name) ?? sortOfTag('native', name);
}

export function interned<Key>(ids: Map<Key, number>, key: Key, define: () => number): number {
  const id = ids.get(key) ?? define();
  ids.set(key, id);
  return id;
}

/**
 * Writes the trees of V8's CpuProfiler as stacks. V8 knows only the function of a caller, so a caller stands at
 * its function's start, and the innermost frame on a line with no column.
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

  /** Gives the leaf of a node's next sample. V8 says how many fell on each line but not which, so they go in turn. */
  leavesOf(nodes: readonly V8Node[]): (node: number) => Leaf {
    const byId = new Map(nodes.map((node) => [node.id, node]));
    const leaves = new Map<number, { whole: Leaf; onLines: { leaf: Leaf; left: number }[] }>();
    const pending = nodes[0].children.map((id) => ({ id, parent: 0, inOwnWork: false }));
    for (let next; (next = pending.pop());) {
      const { id, parent, inOwnWork } = next;
      const node = byId.get(id);
      if (!node) continue;
      const kind = sortOfNode(node).sampleKind;
      if (kind >= BUSY_KINDS || inOwnWork || this.isOwnWork(node)) {
        leaves.set(id, {
          whole: { kind: kind >= BUSY_KINDS ? kind : SampleKind.own, stack: 0 },
          onLines: [],
        });
        for (const child of node.children) pending.push({ id: child, parent: 0, inOwnWork: true });
        continue;
      }
      const leafAt = (line: number, column: number) => ({
        kind,
        stack: this.writer.stack(parent, this.#frame(node, line, column)),
      });
      // A script's top level starts at its first character, which is no place to send a reader.
      const isTopLevel = node.name === '' && node.line === 1 && node.column === 1;
      const whole = isTopLevel ? leafAt(0, 0) : leafAt(node.line, node.column);
      // V8 can give a function the lines of one that it inlined; those above its start are plainly not its own.
      // Its first line may hold other functions too, as in minified code, and its start tells it from them.
      const lineHits = node.lineHits.filter(({ line }) => kind === SampleKind.javascript && line > node.line);
      leaves.set(id, {
        whole,
        onLines: lineHits.map(({ line, hits }) => ({ leaf: leafAt(line, 0), left: hits })),
      });
      for (const child of node.children) pending.push({ id: child, parent: whole.stack, inOwnWork: false });
    }
    return (node) => {
      const found = leaves.get(node);
      const onLine = found?.onLines.at(-1);
      if (onLine && --onLine.left <= 0) found?.onLines.pop();
      return onLine?.leaf ?? found?.whole ?? { kind: SampleKind.missed, stack: 0 };
    };
  }

  #frame(node: V8Node, line: number, column: number): number {
    const { kind, name } = sortOfNode(node);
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
