/* eslint-disable @typescript-eslint/no-require-imports -- The parser is loaded only once a target's file is. */
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { getHeapStatistics } from 'node:v8';
import { causeOf } from '../base/messages';
import { TargetStatus } from '../wire/side-stream';
import type { LoadResult } from './pass-through';
import { RUNTIME } from './runtime-name';
import { type TrackRequest, type ReportStatus, statusReporter } from './status';
import { fileMatcher, type FunctionTarget, parseTarget } from './target';

/** The heap needed for a syntax tree and a map of every token, with room to spare. Running out would abort the host. */
const HEAP_BYTES_PER_CHARACTER = 200;

function checkCanRewrite(source: string, format: unknown): void {
  if (HEAP_BYTES_PER_CHARACTER * source.length > getHeapStatistics().total_available_size)
    throw new Error('the file is too large to parse in this heap. Raise --max-old-space-size');
  const { typescript } = process.features as { typescript?: unknown };
  if (typescript === 'transform' && String(format).endsWith('typescript'))
    throw new Error(
      'under --experimental-transform-types, positions would be wrong. Use track() in the code',
    );
}

function isOnDisk(text: string, path: string): boolean {
  try {
    return readFileSync(path, 'utf8').trimStart() === text.trimStart();
  } catch {
    return false;
  }
}

/** Rewrites the modules that targets name, and no others. A failure leaves a module as it was. */
export class ModuleRewriter {
  readonly #targets: { readonly target: FunctionTarget; readonly names: (path: string) => boolean }[];
  readonly #report: ReportStatus;

  constructor(request: TrackRequest) {
    this.#report = statusReporter(request);
    this.#targets = request.targets
      .map((text) => parseTarget(text) as FunctionTarget)
      .map((target) => ({ target, names: fileMatcher(target) }));
  }

  rewrite(source: string, path: string, format: unknown): string {
    const targets = this.#targetsIn(path);
    // A module may pass through both the loader hook and the compile hook, and must be rewritten only once.
    if (targets.length === 0 || source.includes(RUNTIME)) return source;
    try {
      checkCanRewrite(source, format);
      const { rewriteModule } = require('./rewrite-module') as typeof import('./rewrite-module');
      const { code, outcomes } = rewriteModule(source, path, targets);
      this.#report(outcomes);
      return code;
    } catch (error) {
      const reason = `${causeOf(error)}.`;
      this.#report(targets.map(({ text }) => ({ target: text, status: TargetStatus.refused, reason })));
      return source;
    }
  }

  rewriteLoaded(url: string, loaded: LoadResult): LoadResult {
    const { format, source } = loaded;
    if (!source || !/^(module|commonjs)/.test(format ?? '') || !url.startsWith('file://')) return loaded;
    const path = fileURLToPath(url);
    if (this.#targetsIn(path).length === 0) return loaded;
    const text = typeof source === 'string' ? source : new TextDecoder().decode(source);
    // The compile hook will get this module. If we changed its source here, Node would give it a limited `require`.
    if (format === 'commonjs' && isOnDisk(text, path)) return loaded;
    const code = this.rewrite(text, path, format);
    return code === text ? loaded : { ...loaded, source: code };
  }

  #targetsIn(path: string): FunctionTarget[] {
    return this.#targets.filter(({ names }) => names(path)).map(({ target }) => target);
  }
}
