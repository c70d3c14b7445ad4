#include "resolve/optimized_proof.h"

#include <algorithm>

#include "resolve/discarded_code.h"

namespace profiler {
namespace {

struct ClaimRule {
  const char* subject;
  // The fewest votes against. It is higher for the claims that V8 itself breaks now and then.
  int fewest_to_refute;
};
// In the order of `Evidence::Claim`.
constexpr std::array<ClaimRule, Evidence::kClaims> kClaimRules = {{
    {"positions", 3},
    {"positions in inlined functions", 3},
    {"inlined calls", 1},
    {"deoptimization exits", 2},
    {"lists of calls", 3},
    {"positions of calls", 6},
}};

// A claim fails only with more votes against it than this many for each in favour.
constexpr int kOddsToRefute = 3;
// A claim is no longer tested after this many agreements, so a long run pays nothing.
constexpr int kAgreementsToProve = 64;
// So the proof rests on at least eight pieces of code.
constexpr size_t kMostVotesOfOneCode = 8;

// After this many pieces of code, a claim that is still open is taken to be one that the program cannot test.
constexpr size_t kMostWitnesses = 512;

// A position that V8 left out is no evidence either way. Maglev in early Node 22 has none for the calls of an
// inlined builtin, such as `forEach`. In Node 26 it writes 0 for none.
bool IsGiven(SourcePosition position) { return position.script_offset > 0; }

// At most `kMostVotesOfOneCode` of the items, evenly spread.
template <typename Item>
std::vector<Item> Voters(const std::vector<Item>& items) {
  const size_t count = std::min(items.size(), kMostVotesOfOneCode);
  std::vector<Item> voters;
  voters.reserve(count);
  for (size_t i = 0; i < count; i++) voters.push_back(items[i * items.size() / count]);
  return voters;
}

}  // namespace

void Evidence::Add(Claim claim, bool agrees) {
  Votes& votes = votes_[static_cast<size_t>(claim)];
  if (!IsProved(claim)) (agrees ? votes.agreeing : votes.disagreeing)++;
}

bool Evidence::IsProved(Claim claim) const {
  return votes_[static_cast<size_t>(claim)].agreeing >= kAgreementsToProve;
}

const char* Evidence::Refuted() const {
  for (size_t claim = 0; claim < kClaims; claim++) {
    const auto [agreeing, disagreeing] = votes_[claim];
    if (disagreeing >= kClaimRules[claim].fewest_to_refute && disagreeing > kOddsToRefute * agreeing)
      return kClaimRules[claim].subject;
  }
  return nullptr;
}

bool OptimizedProof::Allows(CompiledCode& code, Address function) {
  auto& [evidence, witnesses] = code.is_maglev ? maglev_ : turbofan_;
  if (evidence.Refuted() != nullptr) return false;
  if (code.has_passed_proof) return *code.has_passed_proof;
  // Code that is compiled again, or found again after a collection, would repeat its faults.
  const FunctionInfo* info = functions_.Read(function);
  const Witness witness =
      info == nullptr ? Witness{} : Witness{info->script_id, info->start, code.inlined_calls.size()};
  code.has_passed_proof = true;
  if (witnesses.size() >= kMostWitnesses || witnesses.count(witness) > 0) return true;

  Evidence with_this = evidence;
  WeighTables(code, function, with_this);
  WeighCalls(code, function, with_this);
  const char* subject = with_this.Refuted();
  code.has_passed_proof = subject == nullptr;
  // V8 lets go of the functions and bytecode of code that it has discarded, so that says nothing of other
  // code.
  if (IsDiscarded(heap_, v8_, code.object)) return subject == nullptr;
  evidence = with_this;
  witnesses.insert(witness);
  if (subject == nullptr) return true;
  failures_.push_back(std::string("Frames that ") + (code.is_maglev ? "Maglev" : "TurboFan") +
                      " optimized are unplaced and lack their inlined calls: this release cannot read the " +
                      subject + " in this V8's optimized code. Update the profiler, or use an older Node.");
  return false;
}

// 0 if the position names an inlined call that the code does not list.
Address OptimizedProof::FunctionOf(const CompiledCode& code, Address function, SourcePosition position) {
  if (position.inlining_id == kNotInlined) return function;
  const auto id = static_cast<size_t>(position.inlining_id);
  if (id >= code.inlined_calls.size()) return 0;
  const int32_t literal = code.inlined_calls[id].literal_index;
  return literal < 0 ? function : ToStrongReference(heap_.Element(code.literals, literal));
}

// Nothing for a function that has no bytecode with positions, such as one of WebAssembly.
std::optional<bool> OptimizedProof::IsInBytecode(Address function, int32_t script_offset) {
  const FunctionInfo* info = functions_.Read(function);
  if (info == nullptr) return false;
  const PositionTable& table = finder_.PositionsOf(function);
  if (table.empty()) return std::nullopt;
  return script_offset == info->start ||
         std::any_of(table.begin(), table.end(), [&](const PositionEntry& entry) {
           return entry.position.script_offset == script_offset;
         });
}

bool OptimizedProof::IsStray(const CompiledCode& code, Address function, SourcePosition position) {
  if (position.script_offset < 0) return false;
  const Address owner = FunctionOf(code, function, position);
  const FunctionInfo* info = functions_.Read(owner);
  if (info != nullptr && position.script_offset >= info->start && position.script_offset <= info->end)
    return false;
  return !IsInBytecode(owner, position.script_offset).value_or(true);
}

void OptimizedProof::WeighPositions(const CompiledCode& code, Address function, Claim claim,
                                    const std::vector<SourcePosition>& positions, Evidence& evidence) {
  if (evidence.IsProved(claim)) return;
  for (const SourcePosition& position : Voters(positions)) {
    if (!IsGiven(position)) continue;
    if (const auto agrees = IsInBytecode(FunctionOf(code, function, position), position.script_offset))
      evidence.Add(claim, *agrees);
  }
}

void OptimizedProof::WeighTables(CompiledCode& code, Address function, Evidence& evidence) {
  std::vector<SourcePosition> own;
  std::vector<SourcePosition> inlined;
  std::vector<SourcePosition> calls;
  std::vector<SourcePosition> exits;
  for (const PositionEntry& entry : code.positions)
    (entry.position.inlining_id == kNotInlined ? own : inlined).push_back(entry.position);
  calls.reserve(code.inlined_calls.size());
  for (const InlinedCall& call : code.inlined_calls) calls.push_back(call.position);
  // Only Maglev's exits are ever read.
  if (code.is_maglev && !evidence.IsProved(Claim::kExits)) {
    for (const PositionEntry& exit : deopts_.Exits(code)) exits.push_back(exit.position);
  }
  WeighPositions(code, function, Claim::kOwnPositions, own, evidence);
  WeighPositions(code, function, Claim::kInlinedPositions, inlined, evidence);
  WeighPositions(code, function, Claim::kInlinedCalls, calls, evidence);
  WeighPositions(code, function, Claim::kExits, exits, evidence);
}

void OptimizedProof::WeighCalls(CompiledCode& code, Address function, Evidence& evidence) {
  if (evidence.IsProved(Claim::kCalls) && evidence.IsProved(Claim::kCallPositions)) return;
  const std::vector<DeoptCall>& calls = deopts_.Calls(code);
  bool has_read_a_call = false;
  for (const DeoptCall& call : Voters(calls)) {
    if (call.return_offset <= 0 || call.return_offset > deopts_.FirstExit(code)) continue;
    const std::vector<RebuiltFrame> frames = deopts_.FramesAtCall(code, call.return_offset);
    if (frames.empty()) continue;
    has_read_a_call = true;
    const auto compare_with = [&](SourcePosition position) {
      if (!IsGiven(position)) return;
      evidence.Add(Claim::kCallPositions, position.script_offset == frames.back().script_offset &&
                                              FunctionOf(code, function, position) == frames.back().function);
    };
    // Maglev's position table is wrong throughout a peeled loop, so its calls are compared with its exits.
    if (code.is_maglev) {
      const PositionTable& exits = deopts_.Exits(code);
      if (const auto point = static_cast<size_t>(call.point); point < exits.size()) {
        compare_with(exits[point].position);
      } else {
        evidence.Add(Claim::kCallPositions, false);
      }
    } else if (const PositionEntry* entry = FindAtOrBefore(code.positions, call.return_offset - 1)) {
      compare_with(entry->position);
    }
  }
  if (!calls.empty() || deopts_.Count(code, deopt_index::kLazyCount) > 0)
    evidence.Add(Claim::kCalls, has_read_a_call);
}

}  // namespace profiler
