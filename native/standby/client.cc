#include "standby/client.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "platform/listener_peer.h"
#include "platform/listener_socket.h"

namespace profiler::standby {
namespace {

constexpr Nanos kCollectionInterval = 100 * kMillisecond;

// Closing the descriptor would not end the connection, since a child that the host forked may hold a copy.
void HangUp(const os::Descriptor& connection) { shutdown(connection.Get(), SHUT_RDWR); }

bool ShouldTryLater() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

void Refuse(os::Descriptor connection, std::string_view status) {
  SendSome(connection, StatusLine(status));
  HangUp(connection);
}

Client::Client(os::Descriptor connection, ThreadRegistry& threads, const Limits& limits)
    : connection_(std::move(connection)), threads_(threads), limits_(limits), waiting_since_(os::Now()) {
  // Ask for a large buffer, because bytes that the kernel has taken reach the client even if the host exits.
  // The system may grant less.
  constexpr int kKernelBufferBytes = 1 << 20;
  setsockopt(connection_.Get(), SOL_SOCKET, SO_SNDBUF, &kKernelBufferBytes, sizeof kKernelBufferBytes);
  Queue(StatusLine("ready"));
  Send();
}

Client::~Client() {
  if (capture_) threads_.End(capture_);
  HangUp(connection_);
}

pollfd Client::PollRequest() const {
  return {connection_.Get(),
          static_cast<short>((is_dismissed_ ? 0 : POLLIN) | (unsent_.empty() ? 0 : POLLOUT)), 0};
}

Nanos Client::due() const {
  return capture_ ? std::min(next_collection_, capture_ends_) : waiting_since_ + limits_.timeout;
}

void Client::Serve(short events) {
  if ((events & (POLLHUP | POLLERR | POLLNVAL)) != 0 || connection_.Get() < 0) {
    is_gone_ = true;
    return;
  }
  if ((events & POLLIN) != 0) Receive();
  Send();
  const Nanos now = os::Now();
  const bool is_waiting_for_peer = !capture_ || !unsent_.empty();
  if (is_waiting_for_peer && now - waiting_since_ >= limits_.timeout) is_gone_ = true;
  if (capture_ && !is_gone_) AdvanceCapture(now);
}

void Client::Receive() {
  std::array<char, kLongestRequest> bytes{};
  const auto [size, refusal] = ReceiveFromPeer(connection_.Get(), bytes.data(), bytes.size());
  if (!refusal.empty()) return Dismiss(refusal);
  if (size < 0) {
    is_gone_ = !ShouldTryLater();
    return;
  }
  // A client ends its capture by closing its half of the connection. Any bytes after the request are invalid.
  if (size == 0 || capture_) return Dismiss(capture_ && size == 0 ? "done" : "invalid");
  request_.append(bytes.data(), static_cast<size_t>(size));
  const size_t end = request_.find('\n');
  if (end == request_.size() - 1 && end < kLongestRequest) return Begin({request_.data(), end});
  if (end != std::string::npos || request_.size() >= kLongestRequest) Dismiss("invalid");
}

void Client::Begin(std::string_view line) {
  std::optional<Request> request = ParseRequest(line);
  if (!request) return Dismiss("invalid");
  if (threads_.is_empty()) return Dismiss("off");
  capture_ = std::make_shared<Capture>(std::move(*request));
  threads_.Begin(capture_);
  capture_ends_ = os::Now() + capture_->request().duration;
  Queue(StatusLine("sampling"));
}

void Client::AdvanceCapture(Nanos now) {
  if (now >= capture_ends_) return Dismiss("done");
  if (now < next_collection_) return;
  if (threads_.is_empty()) return Dismiss("off");
  if (unsent_bytes_ > limits_.unsent_bytes) return Dismiss("slow");
  next_collection_ = now + kCollectionInterval;
  threads_.Collect(capture_);
  QueueCaptured();
  Send();
}

void Client::Dismiss(std::string_view status) {
  if (is_dismissed_) return;
  is_dismissed_ = true;
  if (capture_) {
    threads_.End(capture_);
    QueueCaptured();
    capture_.reset();
  }
  Queue(StatusLine(status));
  Send();
}

void Client::Queue(std::string bytes) {
  if (unsent_.empty()) waiting_since_ = os::Now();
  unsent_bytes_ += bytes.size();
  unsent_.push_back(std::move(bytes));
}

void Client::QueueCaptured() {
  for (std::string& bytes : capture_->Take()) Queue(std::move(bytes));
}

void Client::Send() {
  while (!unsent_.empty() && !is_gone_) {
    const ssize_t sent = SendSome(connection_, std::string_view(unsent_.front()).substr(sent_of_first_));
    if (sent < 0) {
      is_gone_ = !ShouldTryLater();
      return;
    }
    waiting_since_ = os::Now();
    unsent_bytes_ -= static_cast<size_t>(sent);
    sent_of_first_ += static_cast<size_t>(sent);
    if (sent_of_first_ < unsent_.front().size()) continue;
    unsent_.pop_front();
    sent_of_first_ = 0;
  }
}

}  // namespace profiler::standby
