#include "standby/listener.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <map>
#include <random>
#include <sstream>
#include <thread>

#include "record/remote_sampler.h"
#include "support/check.h"

namespace profiler::standby {
namespace {

constexpr std::string_view kForAnHour = "profiler 1 1000000 3600000 wall 1 ab-12\n";

// Its "chunks" are lines: the description, then the stream's id and a count, and at last its id and "end".
class FakeSampler : public RemoteSampler {
 public:
  int Start(const RecordingOptions& options) override {
    static std::atomic<int> last_id{0};
    const std::lock_guard guard(lock_);
    if (refuses) return 0;
    const int id = ++last_id;
    streams_[id] = {options.description + "\n", 0};
    rate = options.rate;
    keeps_sources = options.keep_sources;
    recordings++;
    return id;
  }
  std::string TakeChunks(int id) override {
    const std::lock_guard guard(lock_);
    auto& [description, count] = streams_.at(id);
    given += padding;
    return std::exchange(description, {}) + std::to_string(id) + " " + std::to_string(count++) +
           std::string(padding, ' ') + "\n";
  }
  void ReportIdleTime() override { idle_reports++; }
  std::string Finish(int id) override {
    const std::string rest = TakeChunks(id);
    const std::lock_guard guard(lock_);
    streams_.erase(id);
    recordings--;
    return rest + std::to_string(id) + " end\n";
  }

  std::atomic<bool> refuses{false};
  std::atomic<size_t> padding{0};
  std::atomic<size_t> given{0};
  std::atomic<int> recordings{0};
  std::atomic<int> idle_reports{0};
  std::atomic<double> rate{0};
  std::atomic<bool> keeps_sources{false};

 private:
  std::mutex lock_;
  std::map<int, std::pair<std::string, int>> streams_;
};

struct Host {
  explicit Host(const Limits& limits = {}, bool may_keep_sources = true) : listener(registry, limits) {
    EXPECT_EQ(listener.Start(), "");
    registry.Join(sampler, R"({"pid":1})", may_keep_sources);
  }

  std::shared_ptr<FakeSampler> sampler = std::make_shared<FakeSampler>();
  ThreadRegistry registry;
  Listener listener;
};

class Peer {
 public:
  Peer() = default;
  explicit Peer(const Host& host) { Connect(host); }
  ~Peer() { close(fd_); }
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;

  void Connect(const Host& host) const {
    sockaddr_un address{AF_UNIX, {}};
    host.listener.name().copy(&address.sun_path[1], sizeof address.sun_path - 1);
    EXPECT_EQ(connect(fd_, reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  }
  void Say(std::string_view bytes) const { send(fd_, bytes.data(), bytes.size(), MSG_NOSIGNAL); }
  void AskForEnd() const { shutdown(fd_, SHUT_WR); }
  void Begin(std::string_view request = kForAnHour) {
    EXPECT_EQ(Line(), "profiler 1 ready");
    Say(request);
    EXPECT_EQ(Line(), "profiler 1 sampling");
  }

  // Empty at the end.
  std::string Line() {
    for (size_t searched = 0;;) {
      if (const size_t end = heard_.find('\n', searched); end != std::string::npos) {
        std::string line = heard_.substr(0, end);
        heard_.erase(0, end + 1);
        return line;
      }
      searched = heard_.size();
      std::array<char, 65536> bytes;
      const ssize_t size = read(fd_, bytes.data(), bytes.size());
      if (size <= 0) return {};
      heard_.append(bytes.data(), static_cast<size_t>(size));
    }
  }

  // Reads to the end, checks that each stream is whole and in order, and gives the last status.
  std::string Rest() {
    std::string status;
    std::map<int, int> counts;
    for (std::string line; !(line = Line()).empty();) {
      if (line[0] == 'p') status = line.substr(sizeof "profiler 1");
      std::istringstream words(line);
      int id = 0;
      std::string count;
      if (!(words >> id >> count)) continue;
      if (count == "end") {
        ended_streams += static_cast<int>(counts.erase(id));
      } else {
        EXPECT_EQ(count, counts[id]++);
      }
    }
    EXPECT_EQ(counts.size(), 0);
    return status;
  }

  int ended_streams = 0;

 private:
  const int fd_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string heard_;
};

// The harness fails a test that hangs.
template <typename Condition>
void WaitUntil(Condition holds) {
  while (!holds()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

TEST(ListenerRecordsForTheTimeAsked) {
  Host host;
  Peer peer(host);
  peer.Begin("profiler 1 99050 150 cpu 1 ab-12\n");
  const std::string description = peer.Line();
  EXPECT(description.find(R"("rate":99.050,"clock":"cpu","sources":true,"run":"ab-12")") !=
         std::string::npos);
  EXPECT(description.find(R"("pid":1)") != std::string::npos);
  EXPECT_EQ(peer.Rest(), "done");
  EXPECT_EQ(peer.ended_streams, 1);
  EXPECT_EQ(host.sampler->rate.load(), 99.05);
  EXPECT_EQ(host.sampler->recordings.load(), 0);
}

TEST(ListenerGivesSourcesOnlyIfBothSidesAgree) {
  for (const bool may_keep : {false, true}) {
    for (const bool wants : {false, true}) {
      Host host({}, may_keep);
      Peer peer(host);
      peer.Begin("profiler 1 1000 1 wall " + std::to_string(static_cast<int>(wants)) + " a\n");
      EXPECT_EQ(peer.Line().find(R"("sources":true)") != std::string::npos, may_keep && wants);
      EXPECT_EQ(host.sampler->keeps_sources.load(), may_keep && wants);
    }
  }
}

TEST(ListenerTakesARequestInPiecesAndEndsWhenAsked) {
  Host host;
  Peer peer(host);
  for (const char byte : kForAnHour) {
    peer.Say({&byte, 1});
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  WaitUntil([&] { return host.sampler->idle_reports > 0; });
  peer.AskForEnd();
  EXPECT_EQ(peer.Rest(), "done");
  EXPECT_EQ(peer.ended_streams, 1);
}

TEST(ListenerRefusesWhatIsNoRequest) {
  Host host;
  for (const std::string& request : std::vector<std::string>{
           "\n", "GET / HTTP/1.1\r\n\r\n", "profiler 2 1000 1 wall 1 a\n", "profiler 1 999 1 wall 1 a\n",
           "profiler 1 10000001 1 wall 1 a\n", "profiler 1 1000 0 wall 1 a\n",
           "profiler 1 1000 -1 wall 1 a\n", "profiler 1 1000 99999999999999999999 wall 1 a\n",
           "profiler 1 1000x 1 wall 1 a\n", "profiler 1 1000 1 sun 1 a\n", "profiler 1 1000 1 wall 2 a\n",
           "profiler 1 1000 1 wall 1 \n", "profiler 1 1000 1 wall 1 a\",\"pid\":2\n", std::string(4096, 'x'),
           std::string(200, '\0'), "profiler 1 1000 1 wall 1 " + std::string(kLongestRequest, 'a') + "\n"}) {
    Peer peer(host);
    peer.Say(request);
    EXPECT_EQ(peer.Rest(), "invalid");
  }
  EXPECT_EQ(host.sampler->rate.load(), 0.0);
}

TEST(ARequestMayEndWithTheGapBetweenAllocations) {
  const std::string line = "profiler 1 1000 1 wall 1 a";
  const Request plain = ParseRequest(line).value_or(Request{});
  EXPECT(plain.run == "a" && plain.memory_gap == 0);
  EXPECT_EQ(plain.Fields(true).find("memoryGap"), std::string::npos);
  for (const std::string gap : {"4000", "64000000"}) {
    const Request request = ParseRequest(line + " " + gap).value_or(Request{});
    EXPECT_EQ(request.memory_gap, gap);
    EXPECT(request.Fields(true).find(R"("run":"a","memoryGap":)" + gap) != std::string::npos);
  }
  for (const char* ending : {" 0", " 3999", " 64000001", " -4000", " 4000x", " 4000 1", "  4000"})
    EXPECT(!ParseRequest(line + ending));
}

TEST(RequestsWithAChangedByteGiveNothingOrPlainWords) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases each time.
  int accepted = 0;
  for (int round = 0; round < 20000; round++) {
    std::string line(kForAnHour.substr(0, kForAnHour.size() - 1));
    line[random() % line.size()] = static_cast<char>(random());
    const std::optional<Request> request = ParseRequest(line);
    if (!request) continue;
    accepted++;
    EXPECT(request->millihertz >= 1000 && request->millihertz <= 10000000 && request->duration > 0);
    EXPECT_EQ(request->run.find_first_not_of("0123456789abcdef-"), std::string::npos);
    EXPECT_EQ(request->clock, "wall");
  }
  EXPECT(accepted > 0);
}

TEST(ListenerStopsSamplingWhenItsClientVanishesOrBabbles) {
  Host host;
  Peer(host).Begin();
  WaitUntil([&] { return host.sampler->recordings == 0; });
  Peer peer(host);
  peer.Begin();
  peer.Say("more");
  EXPECT_EQ(peer.Rest(), "invalid");
  EXPECT_EQ(host.sampler->recordings.load(), 0);
}

TEST(ListenerBoundsItsClients) {
  Limits limits;
  limits.clients = 2;
  limits.timeout = 3600 * kSecond;
  Host host(limits);
  const Peer silent(host);
  Peer second(host);
  second.Begin();
  EXPECT_EQ(Peer(host).Rest(), "busy");
  second.AskForEnd();
  EXPECT_EQ(second.Rest(), "done");
  Peer(host).Begin();
}

TEST(ListenerDropsASilentClient) {
  Limits limits;
  limits.timeout = 20 * kMillisecond;
  const Host host(limits);
  EXPECT_EQ(Peer(host).Rest(), "ready");
}

TEST(ListenerEndsACaptureThatIsNotReadAndKeepsWhatItHas) {
  Limits limits;
  limits.unsent_bytes = size_t{1} << 20;
  limits.timeout = 3600 * kSecond;
  Host host(limits);
  host.sampler->padding = size_t{1} << 20;
  Peer peer(host);
  peer.Begin();
  WaitUntil([&] { return host.sampler->recordings == 0; });
  // The kernel's 2 MB, the limit, the chunk that passed it and the last.
  EXPECT(host.sampler->given <= size_t{6} << 20);
  EXPECT_EQ(peer.Rest(), "slow");
  EXPECT_EQ(peer.ended_streams, 1);
}

TEST(ListenerDropsAClientThatReadsNothing) {
  Limits limits;
  limits.unsent_bytes = SIZE_MAX;
  limits.timeout = 300 * kMillisecond;
  Host host(limits);
  host.sampler->padding = size_t{3} << 20;
  Peer peer;
  peer.Connect(host);
  peer.Say(kForAnHour);
  WaitUntil([&] { return host.sampler->given > 0 && host.sampler->recordings == 0; });
}

TEST(ListenerClosesWithoutWaitingForAClient) {
  Limits limits;
  limits.timeout = 3600 * kSecond;
  Host host(limits);
  Peer reading(host);
  reading.Begin();
  const Peer silent(host);
  host.listener.Close(3600 * kSecond);
  EXPECT_EQ(reading.Rest(), "off");
  EXPECT_EQ(reading.ended_streams, 1);

  Host clogged(limits);
  clogged.sampler->padding = size_t{3} << 20;
  Peer stalled(clogged);
  stalled.Begin();
  clogged.listener.Close(3600 * kSecond);
  EXPECT_EQ(clogged.sampler->recordings.load(), 0);
}

TEST(ListenerTellsOfThreadsThatItCannotSample) {
  Host host;
  host.sampler->refuses = true;
  Peer peer(host);
  peer.Begin();
  EXPECT_EQ(peer.Line(), "profiler 1 unsampled");
  host.registry.Leave(host.sampler.get());
  EXPECT_EQ(peer.Rest(), "off");
  Peer late(host);
  late.Say(kForAnHour);
  EXPECT_EQ(late.Rest(), "off");
}

TEST(ListenerCoversThreadsThatComeAndGo) {
  Host host;
  Peer throughout(host);
  throughout.Begin();
  std::atomic<bool> is_over{false};
  std::atomic<int> joined{0};
  const auto churn = [&] {
    do {
      const auto sampler = std::make_shared<FakeSampler>();
      host.registry.Join(sampler, R"({"pid":1})", true);
      std::this_thread::sleep_for(std::chrono::milliseconds(++joined % 4));
      host.registry.Leave(sampler.get());
      EXPECT_EQ(sampler->recordings.load(), 0);
      EXPECT_EQ(sampler.use_count(), 1);
    } while (!is_over);
  };
  std::array<std::thread, 2> threads{std::thread(churn), std::thread(churn)};
  for (int round = 0; round < 40; round++) {
    Peer peer(host);
    peer.Begin("profiler 1 1000 2 wall 1 a\n");
    EXPECT_EQ(peer.Rest(), "done");
  }
  is_over = true;
  for (std::thread& thread : threads) thread.join();
  throughout.AskForEnd();
  EXPECT_EQ(throughout.Rest(), "done");
  EXPECT_EQ(throughout.ended_streams, 1 + joined);
}

TEST(ListenerAnswersWhenTheHostHasNoDescriptorLeft) {
  Host host;
  // A sanitizer needs descriptors the first time that it checks a type.
  Peer first(host);
  first.Begin();
  first.Line();
  Peer peer;
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit low{64, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &low);
  std::vector<int> hoard;
  for (int fd = 0; (fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) >= 0;) hoard.push_back(fd);
  peer.Connect(host);
  peer.Begin();
  for (const int fd : hoard) close(fd);
  setrlimit(RLIMIT_NOFILE, &before);
}

}  // namespace
}  // namespace profiler::standby
