// Loaders trust an image's own account of its size, and crash on one that was cut short.
#pragma once

#include <elf.h>

#include <cstddef>
#include <cstring>

namespace ga {

// Linkers write one of the two header tables last, so an image that holds both is whole.
inline bool is_whole_elf(const void* image, std::size_t bytes) {
  Elf64_Ehdr header;
  if (bytes < sizeof header) return false;
  std::memcpy(&header, image, sizeof header);
  auto holds = [&](std::size_t start, std::size_t count, std::size_t size) {
    return start <= bytes && count * size <= bytes - start;
  };
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
         holds(header.e_shoff, header.e_shnum, header.e_shentsize) &&
         holds(header.e_phoff, header.e_phnum, header.e_phentsize);
}

}  // namespace ga
