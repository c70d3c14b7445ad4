#include "platform/symbols.h"

#include <cxxabi.h>
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <vector>

#include "platform/descriptor.h"

namespace profiler {
namespace {

// The executable or a library. dladdr would find it with less code, but has two faults. It knows only
// exported names, and it waits for a lock that the sampled thread holds while it loads an addon.
struct Image {
  // Empty for the executable.
  std::string path;
  Address base = 0;
};

bool Holds(const dl_phdr_info& image, Address address) {
  return std::any_of(image.dlpi_phdr, image.dlpi_phdr + image.dlpi_phnum, [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && address - image.dlpi_addr - segment.p_vaddr < segment.p_memsz;
  });
}

// Gives the same names on both C libraries. musl names the executable as it was started, which may be by a
// relative path, and leaves the kernel's vDSO unnamed.
std::string PathOf(const dl_phdr_info& image, bool is_executable) {
  if (is_executable) return {};
  return Holds(image, getauxval(AT_SYSINFO_EHDR)) ? "linux-vdso.so.1" : image.dlpi_name;
}

std::optional<Image> FindImage(Address pc) {
  struct Search {
    Address pc;
    // The executable is listed first.
    bool is_first;
    std::optional<Image> found;
  } search{pc, true, std::nullopt};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* data) {
        auto* state = static_cast<Search*>(data);
        if (Holds(*info, state->pc)) state->found = Image{PathOf(*info, state->is_first), info->dlpi_addr};
        state->is_first = false;
        return state->found ? 1 : 0;
      },
      &search);
  return search.found;
}

std::string LibraryName(const std::string& path) {
  return path.empty() ? "node" : path.substr(path.rfind('/') + 1);
}

std::string Demangle(const std::string& symbol) {
  // The length is limited because the demangler recurses. The suffix that the compiler gives to a function's
  // clones is removed.
  constexpr size_t kMaxMangledLength = 1024;
  std::string name = symbol.substr(0, symbol.find_first_of(".@"));
  if (name.rfind("_Z", 0) != 0 || name.size() >= kMaxMangledLength) return name;
  const std::unique_ptr<char, void (*)(void*)> signature(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return signature ? ShortenSignature(signature.get()) : name;
}

}  // namespace

// The functions of one ELF file, bucketed by address. Names stay on disk until they are wanted.
class SymbolFile {
 public:
  explicit SymbolFile(const std::string& path)
      : path_(path.empty() ? "/proc/self/exe" : path),
        file_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    ReadFunctions();
  }

  bool is_stripped() const { return is_stripped_; }

  // Returns the place of the name of the function at this address. Place 0 holds the empty name.
  uint32_t FindName(Address address) const {
    const Function* const function = FunctionAt(address);
    return function == nullptr ? 0 : function->name;
  }

  std::string ReadName(uint32_t place) const {
    std::string name(kMaxNameLength, '\0');
    if (place == 0 || ReadAt(names_offset_ + place, name.data(), name.size()) <= 0) return {};
    return Demangle(name.substr(0, name.find('\0')));
  }

  // Returns the offset in the image of the symbol with this name and type, or 0.
  Address StartOf(const std::string& mangled_name, int type) const {
    // Node's names take over 10 MB, so they are searched in pieces. The pieces overlap by one name's length.
    constexpr size_t kPieceSize = size_t{256} << 10;
    const std::string wanted = mangled_name + '\0';
    std::string piece(kPieceSize + wanted.size(), '\0');
    for (size_t from = 0; from < names_size_; from += kPieceSize) {
      if (ReadAt(names_offset_ + from, piece.data(), piece.size()) <= 0) break;
      for (size_t at = piece.find(wanted); at != std::string::npos; at = piece.find(wanted, at + 1)) {
        Address start = 0;
        ForEachSymbol(type, [&](const Elf64_Sym& symbol) {
          if (symbol.st_name == from + at) start = symbol.st_value;
        });
        if (start != 0) return start;
      }
    }
    return 0;
  }

 private:
  static constexpr int kBucketBits = 12;
  static constexpr int kSizeBits = 32 - kBucketBits;
  static constexpr size_t kBucketSize = size_t{1} << kBucketBits;
  static constexpr size_t kLargestSize = (size_t{1} << kSizeBits) - 1;
  static constexpr size_t kMaxNameLength = 1024;
  static constexpr size_t kMaxSymbols = size_t{4} << 20;
  static constexpr uint32_t kNoFunction = UINT32_MAX;

  // Node has over 100,000 functions, and a short run waits for them to be read. So they are packed, and each
  // bucket is a linked list, which needs no sorting.
  struct Function {
    uint32_t start_in_bucket : kBucketBits;
    uint32_t size : kSizeBits;
    uint32_t name;
    // The function that was added to the same bucket before this one.
    uint32_t previous;
  };

  // Of several names for the same code, this finds the one that the file lists first.
  const Function* FunctionAt(Address address) const {
    constexpr size_t kLongestFunction = size_t{256} << 10;
    if (buckets_.empty()) return nullptr;
    const size_t last = std::min<size_t>(address / kBucketSize, buckets_.size() - 1);
    const Function* found = nullptr;
    for (size_t back = 0; found == nullptr && back <= std::min(last, kLongestFunction / kBucketSize);
         back++) {
      const size_t bucket = last - back;
      for (uint32_t i = buckets_[bucket]; i != kNoFunction; i = functions_[i].previous) {
        const Function& function = functions_[i];
        if (address - bucket * kBucketSize - function.start_in_bucket < function.size) found = &function;
      }
    }
    return found;
  }

  ssize_t ReadAt(uint64_t offset, void* to, size_t size) const {
    const std::lock_guard guard(file_lock_);
    return pread(file_.GetOrReopen(path_, O_RDONLY), to, size, static_cast<off_t>(offset));
  }

  template <typename T>
  bool ReadInto(uint64_t offset, std::vector<T>* items) const {
    const size_t size = items->size() * sizeof(T);
    return ReadAt(offset, items->data(), size) == static_cast<ssize_t>(size);
  }

  template <typename T>
  std::vector<T> ReadArray(uint64_t offset, size_t count) const {
    std::vector<T> items(count);
    if (!ReadInto(offset, &items)) items.clear();
    return items;
  }

  // Visits the symbols of this type that the file defines.
  template <typename Visit>
  void ForEachSymbol(int type, Visit visit) const {
    constexpr size_t kBatch = 2048;
    std::vector<Elf64_Sym> batch;
    for (size_t done = 0; done < symbol_count_; done += kBatch) {
      batch.resize(std::min(kBatch, symbol_count_ - done));
      if (!ReadInto(symbols_offset_ + done * sizeof(Elf64_Sym), &batch)) continue;
      for (const Elf64_Sym& symbol : batch) {
        if (ELF64_ST_TYPE(symbol.st_info) == type && symbol.st_size != 0 && symbol.st_shndx != SHN_UNDEF)
          visit(symbol);
      }
    }
  }

  void ReadFunctions() {
    const auto header = ReadArray<Elf64_Ehdr>(0, 1);
    if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0) return;
    const auto sections = ReadArray<Elf64_Shdr>(header[0].e_shoff, header[0].e_shnum);
    const Elf64_Shdr* table = nullptr;
    for (const Elf64_Shdr& section : sections) {
      if (section.sh_type == SHT_SYMTAB || (section.sh_type == SHT_DYNSYM && table == nullptr))
        table = &section;
    }
    if (table == nullptr || table->sh_link >= sections.size()) return;
    is_stripped_ = table->sh_type != SHT_SYMTAB;
    names_offset_ = sections[table->sh_link].sh_offset;
    names_size_ = sections[table->sh_link].sh_size;
    symbols_offset_ = table->sh_offset;
    symbol_count_ = std::min<size_t>(table->sh_size / sizeof(Elf64_Sym), kMaxSymbols);

    functions_.reserve(symbol_count_);
    ForEachSymbol(STT_FUNC, [this](const Elf64_Sym& symbol) {
      if ((symbol.st_value | symbol.st_size) > UINT32_MAX) return;
      const size_t bucket = symbol.st_value / kBucketSize;
      if (buckets_.size() <= bucket) buckets_.resize(bucket + 1, kNoFunction);
      functions_.push_back({static_cast<uint32_t>(symbol.st_value % kBucketSize),
                            static_cast<uint32_t>(std::min<size_t>(symbol.st_size, kLargestSize)),
                            symbol.st_name, buckets_[bucket]});
      buckets_[bucket] = static_cast<uint32_t>(functions_.size() - 1);
    });
  }

  const std::string path_;
  mutable std::mutex file_lock_;
  mutable os::Descriptor file_;
  bool is_stripped_ = true;
  uint64_t names_offset_ = 0;
  uint64_t names_size_ = 0;
  uint64_t symbols_offset_ = 0;
  size_t symbol_count_ = 0;
  std::vector<Function> functions_;
  // For each bucket, the index of its last function.
  std::vector<uint32_t> buckets_;
};

namespace {

std::shared_ptr<const SymbolFile> OpenShared(const std::string& path) {
  static std::mutex lock;
  // Never destroyed, as collector threads may outlive `exit`.
  static auto* const open_files = new std::map<std::string, std::weak_ptr<const SymbolFile>>();
  const std::lock_guard guard(lock);
  std::shared_ptr<const SymbolFile> file = (*open_files)[path].lock();
  if (!file) (*open_files)[path] = file = std::make_shared<SymbolFile>(path);
  return file;
}

Address FindByName(Address pc, const std::string& mangled_name, int type) {
  const std::optional<Image> image = FindImage(pc);
  const Address start = image ? OpenShared(image->path)->StartOf(mangled_name, type) : 0;
  return start == 0 ? 0 : image->base + start;
}

}  // namespace

std::shared_ptr<const SymbolFile> Symbols::Preload(Address pc) {
  const std::optional<Image> image = FindImage(pc);
  return image ? OpenShared(image->path) : nullptr;
}

bool Symbols::IsStripped(Address pc) {
  const std::shared_ptr<const SymbolFile> file = Preload(pc);
  return !file || file->is_stripped();
}

bool Symbols::AreInSameFile(Address a, Address b) {
  const std::optional<Image> first = FindImage(a);
  const std::optional<Image> second = FindImage(b);
  return first && second && first->base == second->base;
}

Address Symbols::FindFunction(Address pc, const std::string& mangled_name) {
  return FindByName(pc, mangled_name, STT_FUNC);
}

Address Symbols::FindVariable(Address pc, const std::string& mangled_name) {
  return FindByName(pc, mangled_name, STT_OBJECT);
}

const Symbol* Symbols::Find(Address pc) {
  const std::optional<Image> image = FindImage(pc);
  if (!image) return nullptr;
  File& file = files_[image->path];
  if (!file.table) file.table = OpenShared(image->path);
  const uint32_t place = file.table->FindName(pc - image->base);
  const auto [entry, is_new] = file.symbols.try_emplace(place);
  if (is_new) entry->second = {file.table->ReadName(place), LibraryName(image->path)};
  return &entry->second;
}

std::string ShortenSignature(std::string_view signature) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  constexpr std::string_view kOperator = "operator";
  std::string name;
  int depth = 0;
  for (size_t i = 0; i < signature.size(); i++) {
    const char next = signature[i];
    if (signature.substr(i, kAnonymous.size()) == kAnonymous) {
      i += kAnonymous.size() - 1;
    } else if (depth == 0 && signature.substr(i, kOperator.size()) == kOperator) {
      return name.append(signature.substr(i, signature.find('(', i + kOperator.size() + 1) - i));
    } else if (next == '<' || next == '[') {
      depth++;
    } else if (next == '>' || next == ']') {
      depth--;
    } else if (depth == 0 && next == '(') {
      break;
    } else if (depth == 0 && next == ' ') {
      name.clear();  // That was the return type.
    } else if (depth == 0) {
      name.push_back(next);
    }
  }
  return name;
}

}  // namespace profiler
