import { type MemoryAccount, memoryAccountOf, type MemoryOptions } from '../analysis/memory/memory-account';
import { ProfilerError } from '../base/errors';
import type { FilterLimit } from './filters';
import type { Scope } from './reader';

export const MEMORY_LIMIT: FilterLimit = {
  filters: ['metric', 'clock', 'kind', 'call', 'duration'],
  reason: 'an object is followed from its birth to its death, whatever the thread was doing',
};

/** Null without the lives of allocations, or under a filter that picks some of the thread's time. */
export function memoryInReport(scope: Scope, options: MemoryOptions): MemoryAccount | null {
  const { kind, call, duration } = scope.filters;
  if ((kind ?? call ?? duration) !== undefined) return null;
  return memoryAccountOf(scope.data, scope.filters, options, scope.lives);
}

export function askMemory({ data, filters, lives }: Scope, options: MemoryOptions): MemoryAccount {
  const account = memoryAccountOf(data, filters, options, lives);
  if (account) return account;
  throw new ProfilerError(
    'ERR_PROFILER_INVALID_OPTION',
    'No chosen thread recorded the births and deaths of its allocations. Record with --memory, PROFILER_MEMORY=1 or { memory: true }, on the native engine.',
  );
}
