#ifndef PROFILER_TEST_FAKE_HEAP_H_
#define PROFILER_TEST_FAKE_HEAP_H_

#include <map>
#include <string>
#include <vector>

#include "layout/v8_layout.h"
#include "layout/v8_tables.h"

namespace profiler::test {

constexpr int kWord = kWordSize;

constexpr Address Smi(int32_t value) { return static_cast<Address>(static_cast<uint32_t>(value)) << 32; }

template <typename T>
void Store(Address address, T value) {
  std::memcpy(reinterpret_cast<void*>(address), &value, sizeof value);
}

// The memory of a fake isolate. Next to each part lies a page that is unmapped or may not be read.
struct Arena {
  AddressRange whole;
  AddressRange isolate;
  AddressRange heap;
  AddressRange code;
  AddressRange builtins;
  AddressRange stack;
  Address forbidden;
  Address unmapped;

  std::array<AddressRange, 5> parts() const { return {isolate, heap, code, builtins, stack}; }

  static const Arena& Get();
};

struct FakeFunction {
  Address closure;
  Address shared;
  Address bytecode;
};

// Lays out objects as one version of V8 does. There is one arena, so one heap at a time.
class FakeHeap {
 public:
  static constexpr int kVersionCount = 4;
  // Compiled code is this long. It makes one call, has left its frame near its end, and has two exits.
  static constexpr int kCodeSize = 96;
  static constexpr int kReturnOffset = 32;
  static constexpr int kCheckOffset = 40;
  static constexpr int kEpilogueOffset = 64;
  static constexpr int kExitOffset = 80;

  explicit FakeHeap(int version);

  const V8Layout& v8() const { return v8_; }
  Address undefined() const { return undefined_; }
  const std::vector<Address>& objects() const { return objects_; }
  // The address of every word that means something.
  const std::vector<Address>& slots() const { return slots_; }

  void Put(Address address, Address value);
  void Set(Address object, int offset, Address value) { Put(FieldAddress(object, offset), value); }
  void Set32(Address object, int offset, uint32_t value);

  // Untagged, as C++ allocates.
  Address Words(const std::vector<Address>& words);
  Address Bytes(std::string_view bytes);

  using Fields = std::vector<std::pair<int, Address>>;
  Address Object(int type, const Fields& fields);
  Address Array(const std::vector<Address>& elements);
  Address ByteArray(std::string_view bytes);
  Address String(std::string_view latin1);
  Address String(int type, size_t length, const Fields& fields);
  Address Script(std::string_view name, Address evaluated_by);
  // It spans 100 characters from `start`, and its bytecode at offset n has the position start + 1 + n.
  FakeFunction Function(std::string_view name, Address script, int32_t start);
  // One of V8's own closures.
  Address Closure(const std::vector<Address>& context_slots);
  // Returns its first instruction.
  Address Code(int kind, Address data, std::string_view positions, const PositionTable& exits);

 private:
  Address Allocate(size_t size);
  Address MapOf(int type);
  void Fill(Address address, std::string_view bytes);

  V8Layout v8_{};
  Address top_;
  Address code_top_;
  Address meta_map_ = 0;
  Address undefined_ = 0;
  int script_count_ = 0;
  std::map<int, Address> maps_;
  std::vector<Address> objects_;
  std::vector<Address> slots_;
};

}  // namespace profiler::test

#endif  // PROFILER_TEST_FAKE_HEAP_H_
