import type { SourceFault } from '../../profile/model';
import type { ResolvedScript, ResolvedSite } from '../../sources/types';

/** Keeps the frames of each script, so that a report can weigh a script's faults by their samples. */
export class SourceFaults {
  readonly #frames = new Map<ResolvedScript, number[]>();
  /** Every run of a program has its own copy of a script, so faults are merged by what they say. */
  readonly #faults = new Map<string, SourceFault & { readonly frames: number[] }>();

  addFrame(frame: number, script: ResolvedScript, mismatch: ResolvedSite['mismatch']): void {
    if (mismatch) this.#framesOf(mismatch, script.file, '').push(frame);
    else (this.#frames.get(script) ?? this.#frames.set(script, []).get(script)!).push(frame);
  }

  /** Call this last, since some faults of a map show only once its sites have been named. */
  finish(): SourceFault[] {
    for (const [script, frames] of this.#frames) {
      const message = script.notices().join(' ');
      if (message === '') continue;
      const affected = this.#framesOf('map', script.file, message);
      for (const frame of frames) affected.push(frame);
    }
    this.#frames.clear();
    return [...this.#faults.values()];
  }

  #framesOf(kind: SourceFault['kind'], file: string, message: string): number[] {
    const key = JSON.stringify([kind, file, message]);
    if (!this.#faults.has(key)) this.#faults.set(key, { kind, file, message, frames: [] });
    return this.#faults.get(key)!.frames;
  }
}
