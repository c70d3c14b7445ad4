#include "stream/chunk_sink.h"

#include <fcntl.h>
#include <sys/uio.h>

#include <array>
#include <cerrno>
#include <utility>

#include "base/crc32.h"
#include "platform/os.h"

namespace profiler {
namespace {

constexpr std::string_view kChunkMark =
    "\xF5"
    "CHK";

template <typename Number>
void AppendFixed(Number number, std::string* bytes) {
  bytes->append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace

ChunkSink::ChunkSink(int fd, std::string path)
    : file_(fd), path_(std::move(path)), stream_id_(os::RandomSeed()) {}

ChunkSink::ChunkSink(std::shared_ptr<ProfileFolder> folder, std::string name)
    : folder_(std::move(folder)), path_(std::move(name)), stream_id_(os::RandomSeed()) {}

int ChunkSink::OpenFile() {
  if (!folder_) return file_.GetOrReopen(path_, O_WRONLY | O_APPEND);
  if (!file_.was_opened()) file_ = folder_->Create(path_);
  return file_.was_opened() ? folder_->KeepOpen(path_, &file_) : -1;
}

void ChunkSink::Fail(int error) {
  has_failed_ = true;
  if (folder_) return folder_->NoteFailure(error);
  os::Warn("cannot write to " + path_ + " (" + os::ErrorText(error) + "), so the profile ends here.");
}

void ChunkSink::Write(Payload payload) {
  if (has_failed_) return;
  const std::string_view tail = payload.tail_bytes();
  std::string head(kChunkMark);
  AppendFixed(stream_id_, &head);
  AppendFixed(next_number_++, &head);
  AppendFixed(static_cast<uint32_t>(payload.records.size() + tail.size()), &head);
  AppendFixed(Crc32(tail, Crc32(payload.records)), &head);
  AppendFixed(Crc32(head), &head);
  head += payload.records;

  if (!folder_ && !file_.was_opened()) {
    const std::lock_guard guard(kept_lock_);
    kept_.push_back(Share(std::move(head)));
    if (!tail.empty()) kept_.push_back(std::move(payload.tail));
    return;
  }
  // Write the chunk in one call, so that no other writer's chunk lands inside it. For the same reason, a
  // short write is never continued.
  const std::array<iovec, 2> parts = {
      {{head.data(), head.size()}, {const_cast<char*>(tail.data()), tail.size()}}};
  const int fd = OpenFile();
  if (fd < 0) return Fail(errno);
  const ssize_t written = writev(fd, parts.data(), parts.size());
  if (written != static_cast<ssize_t>(head.size() + tail.size())) return Fail(written < 0 ? errno : ENOSPC);
  if (folder_) folder_->NoteWritten(static_cast<uint64_t>(written));
}

std::string ChunkSink::TakeKept() {
  std::unique_lock guard(kept_lock_);
  const std::vector<SharedBytes> parts = std::exchange(kept_, {});
  guard.unlock();
  std::string bytes;
  for (const SharedBytes& part : parts) bytes += *part;
  return bytes;
}

void ChunkSink::CopyKept(const std::function<void*(size_t)>& allocate) {
  std::unique_lock guard(kept_lock_);
  const size_t count = kept_.size();
  size_t size = 0;
  for (const SharedBytes& part : kept_) size += part->size();
  // Unlock first. Allocating can start a collection, which waits for the thread that writes to this sink.
  guard.unlock();
  auto* to = static_cast<char*>(allocate(size));
  guard.lock();
  for (size_t i = 0; i < count && to != nullptr; i++) to += kept_[i]->copy(to, kept_[i]->size());
}

}  // namespace profiler
