export type ProfilerErrorCode = `ERR_PROFILER_${string}`;

/** A failure with a stable `code`, and a message that gives the cause and the next step. */
export class ProfilerError extends Error {
  override readonly name = 'ProfilerError';

  constructor(
    readonly code: ProfilerErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
