#ifndef PROFILER_STREAM_CHUNK_SINK_H_
#define PROFILER_STREAM_CHUNK_SINK_H_

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "platform/descriptor.h"
#include "stream/profile_folder.h"
#include "stream/records.h"

namespace profiler {

// Frames one stream's payloads as chunks, and appends them to a file or keeps them in memory.
class ChunkSink {
 public:
  // With an `fd` of -1 the chunks are kept. Otherwise the sink takes it over, and needs `path` if it loses
  // it.
  ChunkSink(int fd, std::string path);
  // The first write makes a file of this name, so that nobody else waits for the disk.
  ChunkSink(std::shared_ptr<ProfileFolder> folder, std::string name);
  ChunkSink(const ChunkSink&) = delete;
  ChunkSink& operator=(const ChunkSink&) = delete;

  // From one thread at a time. After a failed write it warns once and writes no more.
  void Write(Payload payload);

  // From any thread: copies the kept chunks into the memory that `allocate` gives for their size.
  void CopyKept(const std::function<void*(size_t)>& allocate);
  // From any thread, instead: gives the kept chunks, and forgets them.
  std::string TakeKept();

 private:
  // -1 and errno if the file cannot be had.
  int OpenFile();
  void Fail(int error);

  os::Descriptor file_;
  const std::shared_ptr<ProfileFolder> folder_;
  const std::string path_;
  const uint64_t stream_id_;
  uint32_t next_number_ = 0;
  bool has_failed_ = false;

  std::mutex kept_lock_;
  std::vector<SharedBytes> kept_;
};

}  // namespace profiler

#endif  // PROFILER_STREAM_CHUNK_SINK_H_
