#ifndef PROFILER_PLATFORM_LINUX_INTERPOSER_H_
#define PROFILER_PLATFORM_LINUX_INTERPOSER_H_

#include <atomic>
#include <string>
#include <vector>

#include "base/address.h"

namespace profiler {

struct Interposition {
  const char* name;
  Address wrapper;
  // Receives the address of the original function, before any call can reach the wrapper.
  std::atomic<Address>* original;
  // Unless this is 0, only the calls from the file that holds this address are redirected.
  Address only_from = 0;
};

// Permanently sends the process's calls of these library functions to their wrappers. That covers libraries
// that are loaded later. It does not cover calls made by this addon, or inside the library that defines the
// function. A name that no library defines is skipped. Returns why it failed, or nothing.
//
// Call it from a static constructor. glibc's loader then holds its lock, so no library is half loaded. musl
// lists a library only once it is relocated, and never unloads one.
std::string Interpose(const std::vector<Interposition>& interpositions);

}  // namespace profiler

#endif  // PROFILER_PLATFORM_LINUX_INTERPOSER_H_
