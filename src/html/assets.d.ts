// scripts/build-viewer.mjs writes this module, from src/viewer/.

/** The script that inflates the viewer and starts it. */
export const loader: string;
/** The scripts of the page and of its worker, and the style sheet. Each is gzipped and then in base64. */
export const viewer: string;
export const worker: string;
export const style: string;
/** Their hashes before gzip, as a Content-Security-Policy spells them. */
export const viewerHash: string;
export const styleHash: string;
