import { type MemoryAccount, memoryAccountOf, type MemoryOptions } from '../analysis/memory/memory-account';
import { ProfilerError } from '../base/errors';
import type { FilterLimit } from './filters';
import type { Scope } from './reader';

export const MEMORY_LIMIT: FilterLimit = {
  filters: ['metric', 'clock', 'kind', 'call', 'duration'],
  reason: 'an object is followed from its birth to its death, whatever the thread was doing',
};

/** Null without the lives of allocations, or under a filter that picks some of the thread's time. */
export function memoryInReport({ data, filters }: Scope, options: MemoryOptions): MemoryAccount | null {
  const { kind, call, duration } = filters;
  return (kind ?? call ?? duration) === undefined ? memoryAccountOf(data, filters, options) : null;
}

export function askMemory({ data, filters }: Scope, options: MemoryOptions): MemoryAccount {
  const account = memoryAccountOf(data, filters, options);
  if (account) return account;
  throw new ProfilerError(
    'ERR_PROFILER_INVALID_OPTION',
    'No chosen thread recorded the births and deaths of its allocations. Record with --memory, PROFILER_MEMORY=1 or { memory: true }, on the native engine.',
  );
}
