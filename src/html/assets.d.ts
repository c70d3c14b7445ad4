// scripts/build-viewer.mjs writes this module, from src/viewer/.

/** The script that inflates the viewer and starts it. */
export const loader: string;
/** The viewer's script, gzipped and then in base64. */
export const viewer: string;
/** The hash of the viewer's script before gzip, as a Content-Security-Policy spells it. */
export const viewerHash: string;
export const style: string;
