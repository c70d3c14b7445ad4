#include "record/addon_threads.h"

#include <algorithm>
#include <map>
#include <random>
#include <utility>

#include "capture/schedule.h"

namespace profiler::addon_threads {
namespace {

// The threads and the running jobs of one addon call.
struct Crew {
  // For each thread's id, its CPU time when that was last counted.
  std::map<int, Nanos> threads;
  std::vector<const PoolOrigin*> jobs;
  Nanos counted_at = 0;
};

struct Crews {
  std::mutex lock;
  std::map<Address, Crew> by_call;
  Random random{os::RandomSeed()};
};

std::atomic<Nanos> counted_cpu_time{0};

// Never destroyed, as threads may still be running while the process exits.
Crews& AllCrews() {
  static Crews& crews = *new Crews;
  return crews;
}

// Call this before each change to a crew's jobs, so that the same jobs ran for all of the time that it
// counts.
void Count(Crew& crew, Random& random) {
  if (crew.threads.empty()) return;
  Nanos cpu = 0;
  for (auto& [id, counted] : crew.threads) {
    const Nanos total = os::ThreadCpuTime(id);
    cpu += std::max<Nanos>(total - std::exchange(counted, total), 0);
  }
  if (!crew.jobs.empty()) counted_cpu_time += cpu;
  const Nanos now = os::Now();
  const Nanos since = std::exchange(crew.counted_at, now);
  for (const PoolOrigin* origin : crew.jobs) {
    const double rate = origin->log.rate();
    const double mean = rate * static_cast<double>(cpu) / kSecond / static_cast<double>(crew.jobs.size());
    const uint64_t instants = mean > 0 ? std::poisson_distribution<uint64_t>(mean)(random) : 0;
    if (instants > 0) origin->log.Add({origin, since, now - since, instants, rate});
  }
}

template <typename Change>
void CountThenChange(Address addon_call, Change change) {
  Crews& crews = AllCrews();
  const std::lock_guard guard(crews.lock);
  Crew& crew = crews.by_call[addon_call];
  Count(crew, crews.random);
  change(crew);
}

}  // namespace

void BeginJob(Address addon_call, const PoolOrigin& origin) {
  CountThenChange(addon_call, [&](Crew& crew) { crew.jobs.push_back(&origin); });
}

void EndJob(Address addon_call, const PoolOrigin& origin) {
  CountThenChange(addon_call, [&](Crew& crew) {
    crew.jobs.erase(std::find(crew.jobs.begin(), crew.jobs.end(), &origin));
  });
}

void Join(Address addon_call) {
  CountThenChange(addon_call, [](Crew& crew) {
    crew.threads[os::CurrentThreadId()] = 0;
    crew.counted_at = os::Now();
  });
}

void Leave(Address addon_call) {
  CountThenChange(addon_call, [](Crew& crew) { crew.threads.erase(os::CurrentThreadId()); });
}

Nanos CountedCpuTime() { return counted_cpu_time; }

void CountInstants() {
  Crews& crews = AllCrews();
  const std::lock_guard guard(crews.lock);
  for (auto& [addon_call, crew] : crews.by_call) {
    if (!crew.jobs.empty()) Count(crew, crews.random);
  }
}

}  // namespace profiler::addon_threads
