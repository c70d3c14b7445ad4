// The functions that JavaScript calls, as src/sampling/addon.ts describes them. Each thread has its own
// instance.
#include <fcntl.h>
#include <napi.h>

#include <cerrno>
#include <cmath>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "engine/debugger_wakeup.h"
#include "engine/isolate_probe.h"
#include "engine/signal_ending.h"
#include "engine/thread_sampler.h"
#include "platform/listener_socket.h"
#include "platform/parent_signal.h"
#include "platform/waits.h"
#include "standby/standby.h"

namespace profiler {
namespace {

// Why the waits could not be wrapped, or empty if they were. It is set as the addon loads, and never
// destroyed.
// NOLINTNEXTLINE(cert-err58-cpp): exceptions are off.
const std::string& wrapping_failure = *new std::string(WrapWaits());
[[maybe_unused]] const bool is_pool_watched = (PoolObserver::WatchThePool(), true);  // NOLINT(cert-err58-cpp)

class Addon : public Napi::Addon<Addon> {
 public:
  Addon(Napi::Env env, Napi::Object exports) {
    constexpr size_t kControlWordCount = sizeof(ControlWords) / sizeof(int32_t);
    auto words = Napi::Int32Array::New(env, kControlWordCount);
    control_ = reinterpret_cast<ControlWords*>(words.Data());
    control_words_ = Napi::Persistent(words);
    DefineAddon(exports,
                {InstanceValue("controlWords", words),
                 InstanceMethod("start", &Addon::Start),
                 InstanceMethod("snapshot", &Addon::Snapshot),
                 InstanceMethod("stop", &Addon::Stop),
                 InstanceMethod("elapsedMillis", &Addon::ElapsedMillis),
                 InstanceMethod("append", &Addon::Append),
                 InstanceMethod("part", &Addon::Part),
                 InstanceMethod("millisToRotation", &Addon::MillisToRotation),
                 InstanceMethod("defineLabels", &Addon::DefineLabels),
                 InstanceMethod("standBy", &Addon::StandBy),
                 InstanceMethod("release", &Addon::Release),
                 InstanceMethod("markAwait", &Addon::MarkAwait),
                 InstanceMethod("collectGarbage", &Addon::CollectGarbage),
                 InstanceMethod("addHolders", &Addon::AddHolders),
                 InstanceMethod("addHoldersIfCutOff", &Addon::AddHoldersIfCutOff),
                 InstanceValue("disarmDebuggerWakeup", Napi::Function::New<DisarmWakeup>(env)),
                 InstanceValue("ignoreParentsNextSignal", Napi::Function::New<IgnoreParentsNextSignal>(env)),
                 InstanceValue("hasFirstStderr", Napi::Function::New<HasFirstStderr>(env)),
                 InstanceValue("isPending", Napi::Function::New<IsPending>(env)),
                 InstanceValue("connectToListener", Napi::Function::New<ConnectToListener>(env)),
                 InstanceMethod("giveUpProfilingSignal", &Addon::GiveUpProfilingSignal)});
    // A terminated worker runs no more JavaScript. It does run this hook, while its heap is still intact.
    env.AddCleanupHook([this] {
      if (remote_) standby::Leave(remote_.get());
      FinishCutOffRecordings();
      signal_ending::Leave();
      sampler_.reset();
    });
  }

 private:
  std::string OpenSampler(Napi::Env env) {
    if (!wrapping_failure.empty()) return wrapping_failure;
    v8::Isolate* isolate = v8::Isolate::GetCurrent();
    if (!is_layout_verified_) {
      std::string failure = ProbeIsolate(isolate, &layout_);
      if (!failure.empty()) return failure;
      is_layout_verified_ = true;
    }
    uv_loop_s* loop = nullptr;
    if (napi_get_uv_event_loop(env, &loop) != napi_ok) return "this thread has no event loop";
    auto sampler = std::make_unique<ThreadSampler>(isolate, loop, layout_, *control_, labels_);
    std::string failure = sampler->Open();
    if (failure.empty()) sampler_ = std::move(sampler);
    return failure;
  }

  Napi::Value Start(const Napi::CallbackInfo& info) {
    const Napi::Env env = info.Env();
    RecordingOptions options{
        info[0].As<Napi::Number>().DoubleValue(), info[1].As<Napi::Boolean>().Value(),
        info[2].As<Napi::String>().Utf8Value(),   info[3].As<Napi::Number>().Int32Value(),
        info[4].As<Napi::String>().Utf8Value(),   info[5].As<Napi::Boolean>().Value()};
    if (info[6].IsString()) {
      options.rotation = {info[6].As<Napi::String>().Utf8Value(),
                          std::max<Nanos>(info[7].As<Napi::Number>().Int64Value(), 1) * kMillisecond,
                          static_cast<uint64_t>(info[8].As<Napi::Number>().Int64Value())};
    }
    if (info[9].IsNumber()) options.memory_gap = info[9].As<Napi::Number>().Uint32Value();
    if (env.IsExceptionPending()) return {};
    std::string failure = options.rate >= 1 && options.rate <= kMaxRate ? "" : "the rate is out of range";
    if (failure.empty() && !sampler_) failure = OpenSampler(env);
    if (failure.empty() && options.memory_gap > 0) failure = sampler_->PrepareForMemory();
    // Node closes a worker's descriptors when the worker exits, so the stream gets its own duplicate.
    if (failure.empty() && options.fd >= 0 && (options.fd = fcntl(options.fd, F_DUPFD_CLOEXEC, 3)) < 0) {
      failure = "the output file could not be kept open: " + os::ErrorText(errno);
    }
    if (failure.empty()) return Napi::Number::New(env, sampler_->Start(options));
    return Fail(env, failure);
  }

  Napi::Value StandBy(const Napi::CallbackInfo& info) {
    const Napi::Env env = info.Env();
    std::string description = info[0].As<Napi::String>().Utf8Value();
    const bool may_keep_sources = info[1].As<Napi::Boolean>().Value();
    if (env.IsExceptionPending() || remote_) return {};
    std::string failure = sampler_ ? "" : OpenSampler(env);
    if (failure.empty()) {
      remote_ = sampler_->MakeRemote();
      failure = standby::Join(remote_, std::move(description), may_keep_sources);
    }
    if (failure.empty()) return {};
    remote_ = nullptr;
    return Fail(env, failure);
  }

  Napi::Value Fail(Napi::Env env, const std::string& failure) {
    CloseIfUnused();
    // Use the C function. A worker that is being terminated cannot throw, and the C++ wrapper would then
    // abort.
    napi_throw_error(env, nullptr, failure.c_str());
    return {};
  }

  Napi::Value Snapshot(const Napi::CallbackInfo& info) {
    return KeptChunks(info.Env(), sampler_ ? sampler_->Snapshot(IdIn(info)) : nullptr);
  }

  Napi::Value Stop(const Napi::CallbackInfo& info) {
    const std::shared_ptr<ChunkSink> sink = sampler_ ? sampler_->Stop(IdIn(info)) : nullptr;
    if (holders_if_cut_off_.erase(IdIn(info)) > 0 && holders_if_cut_off_.empty()) signal_ending::Leave();
    CloseIfUnused();
    return KeptChunks(info.Env(), sink);
  }

  // Returns the number that `read` gives for a recording, or 0 if the recording has ended.
  template <typename Read>
  Napi::Value Ask(const Napi::CallbackInfo& info, Read read) {
    double answer = 0;
    if (sampler_)
      sampler_->Inspect(IdIn(info), [&](const Recording& recording) { answer = read(recording); });
    return Napi::Number::New(info.Env(), answer);
  }

  Napi::Value ElapsedMillis(const Napi::CallbackInfo& info) {
    return Ask(info, [](const Recording& recording) { return Millis(os::Now() - recording.start_time()); });
  }

  Napi::Value Part(const Napi::CallbackInfo& info) {
    return Ask(info, [](const Recording& recording) { return static_cast<double>(recording.part()); });
  }

  Napi::Value MillisToRotation(const Napi::CallbackInfo& info) {
    return Ask(info, [](const Recording& recording) {
      return recording.RotationDue() == INT64_MAX ? HUGE_VAL : Millis(recording.RotationDue() - os::Now());
    });
  }

  Napi::Value Append(const Napi::CallbackInfo& info) {
    const auto records = BytesIn(info, 1);
    std::optional<uint64_t> part;
    if (info[2].IsNumber()) part = info[2].As<Napi::Number>().Int64Value();
    return Napi::Boolean::New(info.Env(),
                              sampler_ && records && sampler_->Append(IdIn(info), *records, part));
  }

  Napi::Value DefineLabels(const Napi::CallbackInfo& info) {
    const auto body = BytesIn(info, 0);
    return Napi::Number::New(info.Env(), body ? labels_->Define(*body) : 0);
  }

  void Release(const Napi::CallbackInfo& info) {
    double millis = 0;
    napi_get_value_double(info.Env(), info[1], &millis);
    if (sampler_) sampler_->Release(IdIn(info), static_cast<Nanos>(millis * kMillisecond));
  }

  void CollectGarbage(const Napi::CallbackInfo& info) {
    int64_t largest_heap = 0;
    napi_get_value_int64(info.Env(), info[0], &largest_heap);
    if (sampler_) sampler_->CollectGarbage(static_cast<size_t>(largest_heap));
  }

  struct HolderRequest {
    size_t largest_heap;
    HolderOptions options;
  };

  static HolderRequest HolderRequestIn(const Napi::CallbackInfo& info) {
    const auto number_at = [&](size_t index) {
      int64_t number = 0;
      napi_get_value_int64(info.Env(), info[index], &number);
      return std::max<int64_t>(number, 0);
    };
    bool keeps_sources = false;
    napi_get_value_bool(info.Env(), info[1], &keeps_sources);
    return {static_cast<size_t>(number_at(2)),
            {keeps_sources, number_at(3) * kMillisecond, static_cast<size_t>(number_at(4))}};
  }

  void CollectAndAddHolders(int id, const HolderRequest& request) {
    sampler_->CollectGarbage(request.largest_heap);
    sampler_->AddHolders(id, request.options);
  }

  void AddHolders(const Napi::CallbackInfo& info) {
    if (sampler_) CollectAndAddHolders(IdIn(info), HolderRequestIn(info));
  }

  void AddHoldersIfCutOff(const Napi::CallbackInfo& info) {
    holders_if_cut_off_[IdIn(info)] = HolderRequestIn(info);
    signal_ending::Join([this] { FinishCutOffRecordings(); });
  }

  // For a thread that will run no more JavaScript, and so cannot stop its recordings.
  void FinishCutOffRecordings() {
    for (const auto& [id, request] : std::exchange(holders_if_cut_off_, {})) {
      if (!sampler_) return;
      CollectAndAddHolders(id, request);
      sampler_->Snapshot(id);
    }
  }

  Napi::Value MarkAwait(const Napi::CallbackInfo& info) {
    int64_t number = 0;
    napi_get_value_int64(info.Env(), info[0], &number);
    return Napi::Boolean::New(info.Env(),
                              sampler_ && number > 0 && sampler_->MarkAwait(static_cast<uint64_t>(number)));
  }

  // Whether a promise is pending. JavaScript can find that out only through `then`, which would mark a
  // rejection as handled.
  static Napi::Value IsPending(const Napi::CallbackInfo& info) {
    // A Node-API handle has the same bits as a V8 handle.
    napi_value handle = info[0];
    v8::Local<v8::Value> value;
    static_assert(sizeof value == sizeof(void*));
    std::memcpy(static_cast<void*>(&value), static_cast<void*>(&handle), sizeof value);
    return Napi::Boolean::New(
        info.Env(), value->IsPromise() && value.As<v8::Promise>()->State() == v8::Promise::kPending);
  }

  static Napi::Value HasFirstStderr(const Napi::CallbackInfo& info) {
    return Napi::Boolean::New(info.Env(), os::HasFirstStderr());
  }

  static Napi::Value ConnectToListener(const Napi::CallbackInfo& info) {
    return Napi::Number::New(info.Env(), standby::ConnectToListener(info[0].As<Napi::String>().Utf8Value()));
  }

  static Napi::Value DisarmWakeup(const Napi::CallbackInfo& info) {
    uv_loop_s* loop = nullptr;
    return Napi::Boolean::New(
        info.Env(), napi_get_uv_event_loop(info.Env(), &loop) == napi_ok && DisarmDebuggerWakeup(loop));
  }

  static Napi::Value IgnoreParentsNextSignal(const Napi::CallbackInfo& info) {
    return Napi::Boolean::New(info.Env(), parent_signal::IgnoreNext());
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): Node-API wants a method.
  void GiveUpProfilingSignal(const Napi::CallbackInfo&) { SignalTimer::GiveUpProfilingSignal(); }

  void CloseIfUnused() {
    if (sampler_ && !remote_ && !sampler_->is_recording()) sampler_.reset();
  }

  static std::optional<std::string_view> BytesIn(const Napi::CallbackInfo& info, size_t index) {
    void* data = nullptr;
    size_t size = 0;
    if (napi_get_buffer_info(info.Env(), info[index], &data, &size) != napi_ok) return {};
    return std::string_view(static_cast<const char*>(data), size);
  }

  static double Millis(Nanos time) { return static_cast<double>(time) / kMillisecond; }

  static int IdIn(const Napi::CallbackInfo& info) {
    int32_t id = 0;
    napi_get_value_int32(info.Env(), info[0], &id);
    return id;
  }

  static Napi::Value KeptChunks(Napi::Env env, const std::shared_ptr<ChunkSink>& sink) {
    napi_value buffer = nullptr;
    const auto allocate = [&](size_t size) {
      void* data = nullptr;
      return napi_create_buffer(env, size, &data, &buffer) == napi_ok ? data : nullptr;
    };
    if (sink) {
      sink->CopyKept(allocate);
    } else {
      allocate(0);
    }
    return {env, buffer};
  }

  static constexpr double kMaxRate = 10000;

  Layout layout_{};
  bool is_layout_verified_ = false;
  Napi::Reference<Napi::Int32Array> control_words_;
  ControlWords* control_;
  const std::shared_ptr<LabelTable> labels_ = std::make_shared<LabelTable>();
  std::unique_ptr<ThreadSampler> sampler_;
  // By the id of the recording.
  std::map<int, HolderRequest> holders_if_cut_off_;
  // Set while the thread stands by.
  std::shared_ptr<RemoteSampler> remote_;
};

}  // namespace

NODE_API_NAMED_ADDON(profiler, Addon)

}  // namespace profiler
