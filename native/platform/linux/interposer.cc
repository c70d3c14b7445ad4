// Redirects library functions by changing two of the dynamic loader's tables. A function's entry in the
// symbol table decides every future lookup. The slots that the loader has already filled with the function's
// address decide the calls of code that is loaded now.
#include "platform/linux/interposer.h"

#include <elf.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <string_view>

#include "platform/os.h"

namespace profiler {
namespace {

// The words to overwrite: each address, with its new value.
using Patches = std::map<Address, Address>;

uint32_t GnuHash(std::string_view name) {
  uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<uint8_t>(letter);
  return hash;
}

// The executable, or a library, as it lies in memory.
class LoadedImage {
 public:
  explicit LoadedImage(const dl_phdr_info& info)
      : base_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phdr + info.dlpi_phnum) {
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type != PT_DYNAMIC) continue;
      const auto* entry = reinterpret_cast<const Elf64_Dyn*>(base_ + segment.p_vaddr);
      for (; entry->d_tag != DT_NULL; entry++) dynamic_[entry->d_tag] = entry->d_un.d_val;
    }
  }

  bool Contains(Address address) const { return SegmentAt(address, PT_LOAD) != nullptr; }

  // Adds patches that point the function's symbols at `wrapper`. Returns the function's address, or 0 if this
  // image does not define it.
  Address Redefine(const char* name, Address wrapper, Patches* patches) const {
    constexpr Elf64_Half kOldVersion = 0x8000;
    const auto* symbols = Table<Elf64_Sym>(DT_SYMTAB);
    const auto* versions = Table<Elf64_Half>(DT_VERSYM);
    const std::vector<uint32_t> definitions = FindFunctions(name);
    Address value = 0;
    for (const uint32_t index : definitions) {
      if (versions == nullptr || (versions[index] & kOldVersion) == 0) value = symbols[index].st_value;
    }
    // Code that was built for an older C library asks for an older version of the symbol. That is usually the
    // same function, so every version with this address is patched.
    for (const uint32_t index : definitions) {
      if (symbols[index].st_value == value) (*patches)[AddressOf(&symbols[index].st_value)] = wrapper - base_;
    }
    return value == 0 ? 0 : base_ + value;
  }

  // Adds a patch for each imported address that is a key of `wrappers`.
  void Rebind(const std::map<Address, Address>& wrappers, Patches* patches) const {
    const auto rebind = [&](Elf64_Sxword table, Elf64_Sxword size, size_t first) {
      const auto* relocations = Table<Elf64_Rela>(table);
      const size_t count = relocations == nullptr ? 0 : Value(size) / sizeof(Elf64_Rela);
      for (size_t i = first; i < count; i++) {
        const Address slot = base_ + relocations[i].r_offset;
        if (ELF64_R_SYM(relocations[i].r_info) == 0 || slot % kWordSize != 0) continue;
        const auto wrapper = wrappers.find(Load(slot));
        if (wrapper != wrappers.end()) (*patches)[slot] = wrapper->second;
      }
    };
    rebind(DT_JMPREL, DT_PLTRELSZ, 0);
    // Skip the relative relocations at the start. They name no symbol, and Node has over 100,000 of them.
    rebind(DT_RELA, DT_RELASZ, Value(DT_RELACOUNT));
  }

  // Returns 0 or an error number.
  int Apply(const Patches& patches) const {
    const auto page_size = static_cast<Address>(sysconf(_SC_PAGESIZE));
    const auto page_of = [&](Address address) { return address & ~(page_size - 1); };
    const auto protection_at = [&](Address address) {
      return ProtectionAt(address, page_of(address) + page_size);
    };
    for (auto patch = patches.begin(); patch != patches.end();) {
      // One call unlocks all the patches of a table, as each call interrupts every running thread.
      const Elf64_Phdr* const segment = SegmentAt(patch->first, PT_LOAD);
      const int protection = protection_at(patch->first);
      const auto end = std::find_if(patch, patches.end(), [&](const auto& later) {
        return SegmentAt(later.first, PT_LOAD) != segment || protection_at(later.first) != protection;
      });
      void* const start = reinterpret_cast<void*>(page_of(patch->first));
      const size_t size = page_of(std::prev(end)->first) + page_size - page_of(patch->first);
      const bool is_locked = (protection & PROT_WRITE) == 0;
      if (is_locked && mprotect(start, size, protection | PROT_WRITE) != 0) return errno;
      for (; patch != end; ++patch) {
        __atomic_store_n(reinterpret_cast<Address*>(patch->first), patch->second, __ATOMIC_RELEASE);
      }
      if (is_locked) mprotect(start, size, protection);
    }
    return 0;
  }

 private:
  Address Value(Elf64_Sxword tag) const {
    const auto entry = dynamic_.find(tag);
    return entry == dynamic_.end() ? 0 : entry->second;
  }

  // The loader adds the base to these addresses in some images and not in others.
  template <typename T>
  const T* Table(Elf64_Sxword tag) const {
    const Address value = Value(tag);
    return reinterpret_cast<const T*>(value == 0 || Contains(value) ? value : base_ + value);
  }

  const Elf64_Phdr* SegmentAt(Address address, Elf64_Word type) const {
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type == type && address - base_ - segment.p_vaddr < segment.p_memsz) return &segment;
    }
    return nullptr;
  }

  // The protection that a page has now. After relocating, the loader makes the RELRO segment read-only,
  // except for a last page that the segment fills only in part.
  int ProtectionAt(Address address, Address page_end) const {
    for (const Elf64_Phdr& segment : segments_) {
      const Address start = base_ + segment.p_vaddr;
      if (segment.p_type == PT_GNU_RELRO && start < page_end && page_end <= start + segment.p_memsz)
        return PROT_READ;
    }
    const Elf64_Word flags = SegmentAt(address, PT_LOAD)->p_flags;
    return PROT_READ | ((flags & PF_W) != 0 ? PROT_WRITE : 0) | ((flags & PF_X) != 0 ? PROT_EXEC : 0);
  }

  // The indexes of the symbols that define a function of this name, one for each version.
  std::vector<uint32_t> FindFunctions(std::string_view name) const {
    struct HashHeader {
      uint32_t bucket_count;
      uint32_t first_symbol;
      uint32_t filter_words;
      uint32_t filter_shift;
    };
    const auto* header = Table<HashHeader>(DT_GNU_HASH);
    if (header == nullptr || header->bucket_count == 0) return {};
    const auto* buckets =
        reinterpret_cast<const uint32_t*>(AddressOf(header + 1) + header->filter_words * kWordSize);
    const uint32_t* hashes = buckets + header->bucket_count;
    const uint32_t hash = GnuHash(name);

    std::vector<uint32_t> found;
    for (uint32_t index = buckets[hash % header->bucket_count]; index != STN_UNDEF; index++) {
      // The lowest bit of a stored hash marks the end of its bucket.
      const uint32_t stored = hashes[index - header->first_symbol];
      const Elf64_Sym& symbol = Table<Elf64_Sym>(DT_SYMTAB)[index];
      if ((stored | 1) == (hash | 1) && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
          symbol.st_shndx != SHN_UNDEF && name == Table<char>(DT_STRTAB) + symbol.st_name) {
        found.push_back(index);
      }
      if ((stored & 1) != 0) break;
    }
    return found;
  }

  Address base_;
  std::vector<Elf64_Phdr> segments_;
  std::map<Elf64_Sxword, Address> dynamic_;
};

// Lists the images in the order in which the loader searches them for a name.
std::vector<LoadedImage> LoadedImages() {
  std::vector<LoadedImage> images;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* list) {
        LoadedImage image(*info);
        // The kernel's vDSO is listed, and defines `getrandom`, but the loader binds no name to it.
        if (!image.Contains(getauxval(AT_SYSINFO_EHDR)))
          static_cast<std::vector<LoadedImage>*>(list)->push_back(std::move(image));
        return 0;
      },
      &images);
  return images;
}

// Applies the patches that `find` gives for each image but this addon. Returns 0 or an error number.
template <typename Find>
int PatchImages(Find find) {
  for (const LoadedImage& image : LoadedImages()) {
    Patches patches;
    if (!image.Contains(reinterpret_cast<Address>(&Interpose))) find(image, &patches);
    if (const int error = image.Apply(patches); error != 0) return error;
  }
  return 0;
}

}  // namespace

std::string Interpose(const std::vector<Interposition>& interpositions) {
  const auto redefine = [&](const LoadedImage& image, Patches* patches) {
    for (const auto& [name, wrapper, original, only_from] : interpositions) {
      // Only the first definition is changed. If that belongs to a preloaded library, the library itself
      // calls the next definition.
      Patches unused;
      if (*original == 0) *original = image.Redefine(name, wrapper, only_from == 0 ? patches : &unused);
    }
  };
  const auto rebind = [&](const LoadedImage& image, Patches* patches) {
    std::map<Address, Address> wrappers;
    for (const auto& [name, wrapper, original, only_from] : interpositions) {
      if (*original != 0 && (only_from == 0 || image.Contains(only_from)))
        wrappers.emplace(*original, wrapper);
    }
    image.Rebind(wrappers, patches);
  };
  // On musl another thread may load a library meanwhile. With the symbols changed first, that library either
  // finds the wrappers or is in the second list.
  int error = PatchImages(redefine);
  if (error == 0) error = PatchImages(rebind);
  return error == 0 ? "" : "mprotect failed: " + os::ErrorText(error);
}

}  // namespace profiler
