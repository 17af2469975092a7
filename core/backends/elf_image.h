// Loaders trust an image's own account of its size, and crash on one that was cut short.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace ga {

// Cubins and AMD's code objects are 64-bit ELF files on every system.
struct ElfHeader {
  char identity[16];
  std::uint16_t type, machine;
  std::uint32_t version;
  std::uint64_t entry, segments_start, sections_start;
  std::uint32_t flags;
  std::uint16_t header_bytes, segment_bytes, segments, section_bytes, sections, section_names;
};
static_assert(sizeof(ElfHeader) == 64);

inline bool is_elf(const void* image, std::size_t bytes) {
  return bytes >= sizeof(ElfHeader) && std::memcmp(image, "\177ELF", 4) == 0;
}

// Linkers write one of the two header tables last, so an image that holds both is whole.
inline bool is_whole_elf(const void* image, std::size_t bytes) {
  if (!is_elf(image, bytes)) return false;
  ElfHeader header;
  std::memcpy(&header, image, sizeof header);
  auto holds = [&](std::size_t start, std::size_t count, std::size_t size) {
    return start <= bytes && count * size <= bytes - start;
  };
  return holds(header.sections_start, header.sections, header.section_bytes) &&
         holds(header.segments_start, header.segments, header.segment_bytes);
}

}  // namespace ga
