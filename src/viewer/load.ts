export const UNREADABLE =
  'This report cannot be read: the file is cut short or damaged, or too large for this browser. Write it again with profiler html.';

export const NO_WORKER =
  'This report cannot be analysed: the browser did not start its worker, or stopped it. Reload it, or download the file and open it from there.';

/** The oldest supported browsers lack `Uint8Array.fromBase64`, and `Uint8Array.from` is ten times slower. */
function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** Gzip's checksum catches a file that was cut short or altered. */
export async function inflate(
  base64: readonly string[],
  onProgress?: (fraction: number) => void,
): Promise<Uint8Array> {
  let done = 0;
  const packed = new ReadableStream<BufferSource>({
    pull(stream) {
      onProgress?.(done / base64.length);
      if (done < base64.length) stream.enqueue(fromBase64(base64[done++]));
      else stream.close();
    },
  });
  const inflated = packed.pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(inflated).arrayBuffer());
}

/** One of the page's data blocks, in the pieces that it was written in. */
export function piecesOfBlock(name: string): string[] {
  return Array.from(document.querySelectorAll(`script[data-block=${name}]`), (piece) => piece.textContent);
}

export const inflateBlock = (name: string) => inflate(piecesOfBlock(name));
export const textOfBlock = async (name: string) => new TextDecoder().decode(await inflateBlock(name));
