// V8's sampling heap profiler, through the inspector. A thread has only one, which any other tool may also start, read
// and stop. V8 tells no one of that, so this file finds out for itself whose it is.
import type { HeapProfiler, Session } from 'node:inspector';
import { causeOf } from '../../base/messages';
import { nodeFromProtocol, type V8Node } from '../../wire/v8-profile';
import { ask, connectInspector } from './inspector';

/** An object that was sampled and is alive. */
export interface HeapSample {
  /** The same in every reading. */
  readonly ordinal: number;
  readonly nodeId: number;
  /** The bytes that it stands for. */
  readonly size: number;
}

export interface HeapReading {
  /** The root is first. */
  readonly nodes: readonly V8Node[];
  readonly samples: readonly HeapSample[];
}

type ProtocolNode = HeapProfiler.SamplingHeapProfileNode & { id: number };
interface ProtocolProfile {
  readonly head: ProtocolNode;
  readonly samples: readonly HeapSample[];
}

/** An object of this many gaps escapes sampling once in nine million times. */
const MARKER_GAPS = 16;
const ELEMENT_BYTES = 8;

/** A sampler is ours if it has a sample in this function. One that another tool has started since has none. */
function allocateProfilerMarker(gap: number): unknown[] {
  return new Array<unknown>(Math.ceil((MARKER_GAPS * gap) / ELEMENT_BYTES));
}

/** Undefined if no sampler runs. V8 makes a full collection first. */
function readAnySampler(session: Session): ProtocolProfile | undefined {
  try {
    return ask<{ profile: ProtocolProfile }>(session, 'HeapProfiler.getSamplingProfile').profile;
  } catch (error) {
    if (causeOf(error).includes('not started')) return undefined;
    throw error;
  }
}

function nodesOf(head: ProtocolNode): V8Node[] {
  const nested = [head];
  for (const { children } of nested) for (const child of children) nested.push(child as ProtocolNode);
  return nested.map(({ id, callFrame, children }) =>
    nodeFromProtocol({ id, callFrame, children: children.map((child) => (child as ProtocolNode).id) }),
  );
}

export function isMarker({ name }: V8Node): boolean {
  return name === allocateProfilerMarker.name;
}

/** Samples only what stays alive. V8 can keep its dead samples too, but then grows without bound. */
export class HeapSampler {
  readonly #session = connectInspector();
  /** Held while the sampler is taken to be ours. */
  #marker: unknown[] | undefined;

  /** Throws, with the cause as its message, if the sampler cannot be had. */
  constructor(gap: number) {
    try {
      if (readAnySampler(this.#session)) throw new Error("another tool is using V8's one heap sampler");
      ask(this.#session, 'HeapProfiler.startSampling', { samplingInterval: gap });
    } catch (error) {
      this.#session.disconnect();
      throw error;
    }
    this.#marker = allocateProfilerMarker(gap);
  }

  /** Undefined once another tool has stopped the sampler. */
  read(): HeapReading | undefined {
    const profile = this.#marker && readAnySampler(this.#session);
    const nodes = profile ? nodesOf(profile.head) : [];
    if (profile && nodes.some(isMarker)) return { nodes, samples: profile.samples };
    // Disconnecting stops whatever sampler runs. So the session stays open if that is now another tool's.
    if (this.#marker && !profile) this.#session.disconnect();
    return (this.#marker = undefined);
  }

  /** Call it just after `read`, which checks that the sampler is still ours. */
  stop(): void {
    // A tool that started after us shares our sampler, and may be about to read it in an exit handler of its own.
    const isExiting = (process as { _exiting?: boolean })._exiting;
    if (this.#marker && !isExiting) this.#session.disconnect();
    this.#marker = undefined;
  }
}
