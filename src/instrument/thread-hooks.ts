// Loader hooks for the Nodes that run them on a thread of their own.
import type { LoadResult } from './pass-through';
import { ModuleRewriter } from './rewriter';
import { installRuntime } from './runtime';
import type { TrackRequest } from './status';

let rewriter: ModuleRewriter;

export function initialize(request: TrackRequest): void {
  // A later loader may import a target's file on this thread.
  installRuntime();
  rewriter = new ModuleRewriter(request);
}

export async function load(
  url: string,
  context: unknown,
  next: (url: string, context: unknown) => Promise<LoadResult>,
): Promise<LoadResult> {
  return rewriter.rewriteLoaded(url, await next(url, context));
}
