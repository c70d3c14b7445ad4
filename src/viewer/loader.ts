// The page's only uncompressed script. It inflates the viewer, which is gzipped like the data, and starts it. The
// page's Content-Security-Policy allows both scripts by their hashes.
import { inflateBlock, UNREADABLE } from './load';

interface TrustedTypes {
  createPolicy(name: string, rules: { createScript(text: string): string }): typeof rules;
}

async function startViewer(): Promise<void> {
  const text = new TextDecoder().decode(await inflateBlock('viewer'));
  const { trustedTypes } = globalThis as { trustedTypes?: TrustedTypes };
  const policy = trustedTypes?.createPolicy('viewer', { createScript: () => text });
  const script = document.createElement('script');
  script.text = policy?.createScript(text) ?? text;
  document.head.append(script);
}

const note = document.querySelector('.fallback')!;
note.textContent = '';
startViewer().catch(() => (note.textContent = UNREADABLE));
