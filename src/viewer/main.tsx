import { render } from 'preact';
import { type FlatContents, restore } from '../html/contents';
import type { Opening } from '../html/opening';
import { unpack } from '../html/packing';
import { App } from './app';
import { inflateBlock, UNREADABLE } from './load';
import { LoadedProfile } from './scope';

const parsed = new Promise((resolve) =>
  document.readyState === 'loading' ? document.addEventListener('DOMContentLoaded', resolve) : resolve(null),
);

async function start(root: HTMLElement): Promise<void> {
  root.replaceChildren();
  try {
    const opening = unpack(await inflateBlock('opening')) as Opening;
    render(<App opening={opening} />, root);
    await parsed;
    const contents = restore(unpack(await inflateBlock('contents')) as FlatContents);
    render(<App opening={opening} profile={new LoadedProfile(contents, opening)} />, root);
  } catch (error) {
    render(
      <p class="fallback" role="alert" title={String(error)}>
        {UNREADABLE}
      </p>,
      root,
    );
  }
}

void start(document.getElementById('app')!);
