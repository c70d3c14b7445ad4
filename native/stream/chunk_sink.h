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
  // With an `fd` of -1 the chunks are kept in memory. Otherwise the sink owns `fd`, and uses `path` to open
  // the file again if the host closes it.
  ChunkSink(int fd, std::string path);
  // Writes to a new file of this name in the folder. The first write creates the file, so only the writing
  // thread waits for the disk.
  ChunkSink(std::shared_ptr<ProfileFolder> folder, std::string name);
  ChunkSink(const ChunkSink&) = delete;
  ChunkSink& operator=(const ChunkSink&) = delete;

  // From one thread at a time. After a failed write it warns once and writes no more.
  void Write(Payload payload);

  // From any thread: copies the kept chunks into the memory that `allocate` gives for their size.
  void CopyKept(const std::function<void*(size_t)>& allocate);
  // From any thread: returns the kept chunks, and forgets them. Do not mix it with `CopyKept`.
  std::string TakeKept();

 private:
  // Returns the file's descriptor, or -1 with errno set.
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
