export const UNREADABLE =
  'This report cannot be read: the file is cut short or damaged, or too large for this browser. Write it again with profiler html.';

/** The oldest supported browsers lack `Uint8Array.fromBase64`, and `Uint8Array.from` is ten times slower. */
function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** Reads one of the page's data blocks. Gzip's checksum catches a file that was cut short or altered. */
export async function inflateBlock(id: string): Promise<Uint8Array> {
  const packed = fromBase64(document.getElementById(id)!.textContent);
  const inflated = new Response(packed).body!.pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(inflated).arrayBuffer());
}
