// Some addons' jobs hand their work to threads of their own, and wait, as those of sharp do. A thread that
// such a job starts belongs to the addon's call that queued the job. Its CPU time is shared equally among the
// jobs from that call which are running. While none is, it belongs to no job.
//
// An `addon_call` is the address of the instruction from which an addon queues jobs. Any thread may call
// these.
#ifndef PROFILER_RECORD_ADDON_THREADS_H_
#define PROFILER_RECORD_ADDON_THREADS_H_

#include "record/pool_log.h"

namespace profiler::addon_threads {

void BeginJob(Address addon_call, const PoolOrigin& origin);
void EndJob(Address addon_call, const PoolOrigin& origin);

// Both are about the calling thread.
void Join(Address addon_call);
void Leave(Address addon_call);

// Logs the instants that have passed in jobs that are still running.
void CountInstants();
// The CPU time that has counted for any job so far.
Nanos CountedCpuTime();

}  // namespace profiler::addon_threads

#endif  // PROFILER_RECORD_ADDON_THREADS_H_
