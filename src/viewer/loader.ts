// The page's only uncompressed script. It inflates the viewer and its style sheet, which are gzipped like the data, and
// starts it. The page's Content-Security-Policy allows each by its hash.
import { textOfBlock, UNREADABLE } from './load';
import { trusted } from './trusted';

async function startViewer(): Promise<void> {
  const [style, script] = [document.createElement('style'), document.createElement('script')];
  style.textContent = await textOfBlock('style');
  script.text = trusted('viewer', 'createScript', await textOfBlock('viewer'));
  document.head.append(style, script);
}

const note = document.querySelector('.fallback')!;
note.textContent = '';
startViewer().catch(() => (note.textContent = UNREADABLE));
