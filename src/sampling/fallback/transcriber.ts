import { tagged } from '../../profile/frame-labels';
import { FunctionKind, SampleKind } from '../../profile/records';
import type { StreamWriter } from '../../wire/stream-writer';
import type { V8Node, V8Profile } from '../../wire/v8-profile';
import { classifyNode, type SampleLeaf, V8Stacks } from '../../wire/v8-stacks';
import { nameWithoutText } from '../../wire/without-text';
import { isBundled } from '../../base/location';
import { isMarker } from './heap-sampler';
import type { KeptScripts } from './kept-scripts';
import { ScriptSaver } from './script-saver';
import { visitScripts } from './scripts';

/** A regular expression is named by this much of its pattern, as in the native engine. */
const LONGEST_PATTERN = 80;

/** Where `asOwnTime` is: in its own file, and in those that the build joins it into. */
const OWN_TIME_FILES = /(own-time|preload|sampler|profile)\.js$/;

/** Recognises `asOwnTime`, through which all the profiler's own work on the sampled thread passes. */
function isOwnWork(node: V8Node): boolean {
  const { name, url } = node;
  return isMarker(node) || (name === 'asOwnTime' && (isBundled || OWN_TIME_FILES.test(url)));
}

/** The nodes that can become frames. Fetching the script of any other would pause the thread for nothing. */
function outsideOwnWork(nodes: readonly V8Node[]): V8Node[] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const found = nodes.slice(0, 1);
  for (const { children } of found) {
    for (const id of children) {
      const child = byId.get(id);
      if (child && !isOwnWork(child)) found.push(child);
    }
  }
  return found;
}

/** Writes consecutive V8 profiles of this thread as one stream. */
export class Transcriber {
  readonly #scripts = new Map<string, number>();
  readonly #stacks: V8Stacks;
  readonly #saver: ScriptSaver;
  #startMicros: number | undefined;
  #lastSampleMicros = 0;
  /** The end of the last profile, as a time in the stream. */
  endMicros = 0;

  constructor(
    private readonly writer: StreamWriter,
    private readonly periodMicros: number,
    private readonly keepSources: boolean,
    /** For a part of a series. It starts where the last one ended, on V8's clock. */
    series: { readonly keptScripts?: KeptScripts; readonly startMicros?: number } = {},
  ) {
    this.#startMicros = series.startMicros;
    this.#saver = new ScriptSaver(writer, keepSources, false, series.keptScripts);
    this.#stacks = new V8Stacks(writer, (node) => this.#scripts.get(node.scriptId), isOwnWork);
  }

  add(profile: V8Profile): void {
    this.#startMicros ??= profile.startMicros;
    const nextLeaf = this.leavesOf(profile.nodes);
    let timeMicros = profile.startMicros - this.#startMicros;
    let wasIdle = false;
    profile.samples.forEach((node, index) => {
      timeMicros += profile.deltaMicros[index];
      // Consecutive profiles overlap a little, and the last one already had this sample.
      if (timeMicros < this.endMicros) return;
      const leaf = nextLeaf(node);
      // V8's sampler is a thread that can be late by itself, so a gap does not show that ours was busy.
      const isIdle = leaf.kind === SampleKind.idle;
      const gapKind = isIdle && wasIdle ? SampleKind.idle : SampleKind.missed;
      this.#countMissed(timeMicros, index === 0 ? SampleKind.own : gapKind);
      this.writer.sample({ ...leaf, timeMicros });
      wasIdle = isIdle;
    });
    this.endMicros = profile.endMicros - this.#startMicros;
  }

  /** Writes a call tree with its scripts. Returns a function that gives the leaf for a node's next sample. */
  leavesOf(nodes: readonly V8Node[], isOfHeap = false): (node: number) => SampleLeaf {
    this.#defineScripts(outsideOwnWork(nodes));
    return this.#stacks.leavesOf(
      nodes.map((node) => ({ ...node, name: this.#nameOf(node) })),
      isOfHeap,
    );
  }

  /** Accounts for the periods since the last sample. V8 takes only one sample, however many periods have passed. */
  #countMissed(timeMicros: number, kind: SampleKind): void {
    const spanMicros = timeMicros - this.#lastSampleMicros;
    const weight = Math.floor(spanMicros / this.periodMicros) - 1;
    if (weight > 0) this.writer.sample({ kind, weight, spanMicros, timeMicros: this.#lastSampleMicros });
    this.#lastSampleMicros = Math.max(timeMicros, this.#lastSampleMicros);
  }

  #defineScripts(nodes: readonly V8Node[]): void {
    for (const { scriptId } of nodes) {
      const repeated = this.#scripts.has(scriptId) ? undefined : this.#saver.repeat(scriptId);
      if (repeated) this.#scripts.set(scriptId, repeated);
    }
    const fresh = nodes.filter(
      (node) => classifyNode(node).kind === FunctionKind.javascript && !this.#scripts.has(node.scriptId),
    );
    const urls = new Map(fresh.map((node) => [node.scriptId, node.url]));
    const withText = new Set(
      fresh.filter(({ url }) => !url.startsWith('node:')).map(({ scriptId }) => scriptId),
    );
    visitScripts(withText, (id, script) => {
      // V8's profiler cuts long names, and the debugger does not.
      this.#scripts.set(id, this.#saver.save(script.sourceUrl || urls.get(id)!, script));
    });
    for (const [id, url] of urls) if (!this.#scripts.has(id)) this.#scripts.set(id, this.#saver.save(url));
  }

  #nameOf(node: V8Node): string {
    const { kind, name } = classifyNode(node);
    if (kind !== FunctionKind.regexp) return this.#saver.functionName(node.name);
    if (!this.keepSources) return tagged('regexp', nameWithoutText(kind, name));
    return tagged('regexp', name.length > LONGEST_PATTERN ? `${name.slice(0, LONGEST_PATTERN)}…` : name);
  }
}
