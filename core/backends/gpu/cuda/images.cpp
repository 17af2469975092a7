// Cubins, fatbins and PTX. The driver picks from a fatbin by itself.
#include <cstring>

#include "driver.h"
#include "elf_image.h"
#include "last_error.h"

namespace ga::gpu::vendor {
namespace {

bool is_whole(const char* image, size_t bytes) {
  struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t content_bytes;
  } fatbin;
  if (bytes < sizeof fatbin) return false;
  std::memcpy(&fatbin, image, sizeof fatbin);
  if (fatbin.magic == 0xba55ed50) {
    return fatbin.header_bytes <= bytes && fatbin.content_bytes <= bytes - fatbin.header_bytes;
  }
  if (is_elf(image, bytes)) return is_whole_elf(image, bytes);
  return std::strstr(image, ".target");  // PTX is text, which the driver checks for itself
}

}  // namespace

int find_code(int, const char* label, Code* image) {
  if (is_whole(image->start, image->bytes)) return GA_OK;
  return fail(GA_FAILED, "%s (%zu bytes) is not a whole cubin, fatbin or PTX", label, image->bytes);
}

}  // namespace ga::gpu::vendor
