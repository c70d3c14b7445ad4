import { render } from 'preact';
import type { Opening } from '../html/opening';
import { unpack } from '../html/packing';
import { Analyst } from './analyst';
import { App } from './app';
import { inflateBlock, NO_WORKER, piecesOfBlock, textOfBlock, UNREADABLE } from './load';
import { trusted } from './trusted';

const root = document.getElementById('app')!;
const parsed = new Promise((resolve) =>
  document.readyState === 'loading' ? document.addEventListener('DOMContentLoaded', resolve) : resolve(null),
);

function fail(message: string, cause: unknown): void {
  render(
    <p class="fallback" role="alert" title={String(cause)}>
      {message}
    </p>,
    root,
  );
}

/** A page that was opened as a file can start a worker only from a blob. */
function startWorker(script: string): Worker | undefined {
  const address = URL.createObjectURL(new Blob([script], { type: 'text/javascript' }));
  try {
    return new Worker(trusted('worker', 'createScriptURL', address));
  } catch (error) {
    fail(NO_WORKER, error);
    return undefined;
  }
}

async function start(): Promise<void> {
  root.replaceChildren();
  const opening = unpack(await inflateBlock('opening')) as Opening;
  const worker = startWorker(await textOfBlock('worker'));
  if (!worker) return;
  const analyst = new Analyst(worker);
  analyst.onFailure = fail;
  render(<App opening={opening} analyst={analyst} />, root);
  await parsed;
  analyst.open(opening, piecesOfBlock('contents'));
}

start().catch((error: unknown) => fail(UNREADABLE, error));
