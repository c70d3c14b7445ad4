export const FILE_MAGIC: readonly number[] = [0x89, 0x50, 0x52, 0x4f, 0x46, 0x0d, 0x0a, 0x1a];
export const FORMAT_VERSION = 2;
export const FILE_HEADER_BYTES = 12;

/** The bytes that every profile starts with. */
export function fileHeader(): Uint8Array {
  return Uint8Array.of(...FILE_MAGIC, FORMAT_VERSION, 0, 0, 0);
}

/** Whether a file's first bytes agree with the signature, as far as they go. It is true of no bytes at all. */
export function beginsLikeProfile(head: Uint8Array): boolean {
  return FILE_MAGIC.every((byte, at) => at >= head.length || head[at] === byte);
}
