#include "modules.h"

#include <pthread.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "driver.h"
#include "elf_image.h"
#include "last_error.h"

namespace ga::cuda {
namespace {

// A background thread may be loading when the process exits, and the driver's exit handlers would
// free what it is using. Ours is registered later than theirs, so it runs first, and waits.
pthread_rwlock_t loading = PTHREAD_RWLOCK_INITIALIZER;
bool exiting = false;

void finish_loading() {
  if (driver.forked) return;
  pthread_rwlock_wrlock(&loading);
  exiting = true;
  pthread_rwlock_unlock(&loading);
}

template <class Action>
int before_exit(int device, Action action) {
  if (!is_usable(device)) return report_unusable(device);
  pthread_rwlock_rdlock(&loading);
  const int status = exiting ? fail(GA_FAILED, "the process is exiting") : in_context(device, [&] {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] { std::atexit(finish_loading); });
    return action();
  });
  pthread_rwlock_unlock(&loading);
  return status;
}

// The driver is given no length. `image` ends with a zero beyond `bytes`.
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
  if (std::memcmp(image, ELFMAG, SELFMAG) == 0) return is_whole_elf(image, bytes);
  return std::strstr(image, ".target");  // PTX is text, which the driver checks for itself
}

// `fill` writes the image to an aligned buffer. The driver copies what it needs from there.
template <class Fill>
int load(int device, const char* label, size_t bytes, ga_module* module, Fill fill) {
  char* image = static_cast<char*>(std::malloc(bytes + 1));
  if (!image) return fail(GA_OUT_OF_MEMORY, "cannot allocate %zu bytes for %s", bytes, label);
  image[bytes] = 0;
  int status;
  if (fill(image) && is_whole(image, bytes)) {
    status = before_exit(device, [&] {
      const CUresult result = driver.cuModuleLoadData(reinterpret_cast<CUmodule*>(module), image);
      return result ? report(result, " for %s on device %d", label, device) : GA_OK;
    });
  } else {
    status = fail(GA_FAILED, "%s (%zu bytes) is not a whole cubin, fatbin or PTX", label, bytes);
  }
  std::free(image);
  return status;
}

}  // namespace

int module_open(int device, const char* path, ga_module* module) {
  std::FILE* file = std::fopen(path, "rbe");
  if (!file) return fail(GA_FAILED, "cannot open %s: %s", path, std::strerror(errno));
  struct stat details;
  const size_t bytes = fstat(fileno(file), &details) == 0 ? details.st_size : 0;
  const int status = load(device, path, bytes, module,
                          [&](char* to) { return std::fread(to, 1, bytes, file) == bytes; });
  std::fclose(file);
  return status;
}

int module_load(int device, const void* image, size_t bytes, ga_module* module) {
  return load(device, "the image", bytes, module,
              [&](char* to) { return bytes && std::memcpy(to, image, bytes); });
}

int module_function(int device, ga_module module, const char* name, ga_function* function) {
  return before_exit(device, [&] {
    const CUresult result = driver.cuModuleGetFunction(reinterpret_cast<CUfunction*>(function),
                                                       reinterpret_cast<CUmodule>(module), name);
    return result ? report(result, " for the kernel '%s'", name) : GA_OK;
  });
}

}  // namespace ga::cuda
