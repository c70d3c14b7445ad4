import { useLayoutEffect, useState } from 'preact/hooks';
import { capitalized } from '../../base/capitalized';
import type { WorkProgress } from '../../base/progress';
import type { Analyst } from '../analyst';

/** Says what the worker is doing. `isStale` is set while the page still shows the choice before. */
export function ProgressNote({
  analyst,
  isWaiting,
  isStale,
}: {
  analyst: Analyst;
  isWaiting: boolean;
  isStale: boolean;
}) {
  const [progress, setProgress] = useState<WorkProgress>();
  useLayoutEffect(() => {
    analyst.onProgress = setProgress;
  }, [analyst]);
  if (!isWaiting) return null;
  const { step = 'working', done } = progress ?? {};
  return (
    <div class="working" role="status">
      <p>
        <b>{capitalized(step)}…</b>{' '}
        {isStale && <span class="muted">What is faded is from before your choice.</span>}
      </p>
      <progress key={step} value={done} aria-label="Progress" />
    </div>
  );
}
