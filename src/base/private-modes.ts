// Profiles hold source text and paths, so only their owner may read what we write.
export const PRIVATE_FILE_MODE = 0o600;
export const PRIVATE_FOLDER_MODE = 0o700;

/** Windows has no such modes, and reports all files as open to everyone. A file there gets the rights of its folder. */
export const hasFileModes = () => process.platform !== 'win32';
