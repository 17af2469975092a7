// Code objects, alone or in one of Clang's offload bundles.
//
// HIP can pick from a bundle by itself, but then fails unless there is code for every GPU in the
// machine, a processor's own display chip included. So it is given the one object that it needs.
#include <cstdio>
#include <cstring>

#include "driver.h"
#include "elf_image.h"
#include "last_error.h"

namespace ga::gpu::vendor {
namespace {

constexpr char bundle_magic[] = "__CLANG_OFFLOAD_BUNDLE__";
constexpr size_t magic_bytes = sizeof bundle_magic - 1;

enum class Search { found, absent, damaged };

// The magic is followed by the number of entries, and each entry by its name.
Search unbundle(const char* target, Code* image) {
  struct {
    uint64_t start, bytes, name_bytes;
  } entry;
  char ending[48];
  const size_t ending_bytes = std::snprintf(ending, sizeof ending, "-amdhsa--%s", target);
  const char* const start = image->start;
  const size_t bytes = image->bytes;
  uint64_t entries;
  std::memcpy(&entries, start + magic_bytes, sizeof entries);
  Search outcome = Search::absent;
  for (size_t position = magic_bytes + sizeof entries; entries; --entries) {
    if (bytes - position < sizeof entry) return Search::damaged;
    std::memcpy(&entry, start + position, sizeof entry);
    position += sizeof entry;
    if (entry.name_bytes > bytes - position) return Search::damaged;
    if (entry.start > bytes || entry.bytes > bytes - entry.start) return Search::damaged;
    position += entry.name_bytes;
    if (entry.name_bytes >= ending_bytes &&
        std::memcmp(start + position - ending_bytes, ending, ending_bytes) == 0) {
      *image = {start + entry.start, entry.bytes};
      outcome = Search::found;
    }
  }
  return outcome;
}

}  // namespace

int find_code(int device, const char* label, Code* image) {
  const size_t bytes = image->bytes;
  Search outcome = Search::found;
  if (bytes >= magic_bytes + 8 && std::memcmp(image->start, bundle_magic, magic_bytes) == 0) {
    ga_device_properties properties{};
    if (int status = check(read_properties(device, &properties))) return status;
    outcome = unbundle(properties.target, image);
    if (outcome == Search::absent) {
      return fail(GA_FAILED, "%s has no code for %s, which device %d is", label, properties.target,
                  device);
    }
  }
  if (outcome == Search::found && is_whole_elf(image->start, image->bytes)) return GA_OK;
  return fail(GA_FAILED, "%s (%zu bytes) is not a whole code object or bundle", label, bytes);
}

}  // namespace ga::gpu::vendor
