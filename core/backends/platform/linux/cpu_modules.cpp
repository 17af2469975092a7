// The CPU back end's modules. Each is a shared object, and a kernel is a ga_cpu_entry that it exports.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cinttypes>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <unordered_set>
#include <utility>

#include "cpu/devices.h"
#include "cpu/entries.h"
#include "cpu/grid.h"
#include "cpu/locked.h"
#include "elf_image.h"
#include "last_error.h"
#include "platform/traps.h"

namespace ga::cpu {
namespace {

// What a ga_module points to. Devices that open one file share its library.
struct Module {
  void* library;
  int device;
};

struct Loaded {
  std::unordered_set<ga_module> modules;
  std::map<std::pair<void*, int>, Function> functions;  // by symbol and device
};

// dlopen answers a path that it has seen before from memory, and descriptors and temporary names
// come round again. So every load spells its path differently, with a serial number in binary.
std::string spell_anew(const std::string& path) {
  static std::atomic<uint64_t> loads{0};
  const size_t name = path.rfind('/') + 1;
  std::string spelling = path.substr(0, name);
  for (uint64_t bits = ++loads; bits; bits >>= 1) spelling += bits & 1 ? "./" : ".//";
  return spelling + path.substr(name);
}

// Closes `file`.
int write_and_open(int device, int file, const std::string& path, const char* image, size_t bytes,
                   ga_module* module) {
  while (bytes) {
    const ssize_t written = write(file, image, bytes);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) break;
    image += written;
    bytes -= written;
  }
  const int status =
      bytes ? fail(GA_FAILED, "cannot write a module to %s: %s", path.c_str(), std::strerror(errno))
            : module_open(device, spell_anew(path).c_str(), module);
  close(file);
  return status;
}

// The module's own symbol of this type. dlsym also searches the libraries that the module links,
// but "exp" must not find libm's.
int find_symbol(int device, ga_module module, const char* name, int type, void** symbol,
                size_t* bytes) {
  if (!Locked<Loaded>()->modules.count(module)) {
    return fail(GA_FAILED, "%#" PRIxPTR " is not a module of the CPU back end", module);
  }
  const auto [library, loaded_on] = *reinterpret_cast<Module*>(module);
  if (int status = check_owner("module", loaded_on, device)) return status;
  void *own = nullptr, *owner = nullptr;
  ElfW(Sym)* entry = nullptr;
  Dl_info details;
  *symbol = dlsym(library, name);
  if (!*symbol || dlinfo(library, RTLD_DI_LINKMAP, &own) != 0 ||
      !dladdr1(*symbol, &details, &owner, RTLD_DL_LINKMAP) || owner != own ||
      !dladdr1(*symbol, &details, reinterpret_cast<void**>(&entry), RTLD_DL_SYMENT) || !entry ||
      ELF64_ST_TYPE(entry->st_info) != type) {
    return fail(GA_FAILED, "the module has no %s named '%s'",
                type == STT_FUNC ? "kernel" : "variable", name);
  }
  *bytes = entry->st_size;
  return GA_OK;
}

}  // namespace

int module_open(int device, const char* path, ga_module* module) {
  // A bare name would be looked up on the library path.
  const std::string file = std::strchr(path, '/') ? path : std::string("./") + path;
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) return fail(GA_FAILED, "cannot load a module: %s", dlerror());
  *module = reinterpret_cast<ga_module>(new Module{library, device});
  Locked<Loaded>()->modules.insert(*module);
  return GA_OK;
}

int module_load(int device, const void* image, size_t bytes, ga_module* module) {
  if (!is_whole_elf(image, bytes)) {
    return fail(GA_FAILED, "the image of %zu bytes is not a whole shared object", bytes);
  }
  const char* data = static_cast<const char*>(image);
  if (const int file = memfd_create("gpuarray-kernel", MFD_CLOEXEC); file >= 0) {
    const std::string path = "/proc/self/fd/" + std::to_string(file);
    if (write_and_open(device, file, path, data, bytes, module) == GA_OK) return GA_OK;
  }
  // Some sandboxes have no /proc, or will not execute anonymous files.
  const char* folder = std::getenv("TMPDIR");
  std::string path = std::string(folder && *folder ? folder : "/tmp") + "/gpuarray-XXXXXX";
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0) {
    return fail(GA_FAILED, "cannot create %s: %s. Set TMPDIR to a writable directory", path.c_str(),
                std::strerror(errno));
  }
  const int status = write_and_open(device, file, path, data, bytes, module);
  unlink(path.c_str());
  return status;
}

int module_global(int device, ga_module module, const char* name, void** at, size_t* bytes) {
  return find_symbol(device, module, name, STT_OBJECT, at, bytes);
}

int module_function(int device, ga_module module, const char* name, ga_function* function) {
  void* symbol;
  size_t bytes;
  if (int status = find_symbol(device, module, name, STT_FUNC, &symbol, &bytes)) return status;
  // Only a user's kernels have such names (host_dialect.py). Other programs keep their handlers.
  if (std::strncmp(name, "ga_entry_", 9) == 0) platform::catch_traps();
  Locked<Loaded> loaded;
  const auto [place, is_new] = loaded->functions.try_emplace({symbol, device});
  if (is_new) {
    place->second.entry = reinterpret_cast<ga_cpu_entry>(symbol);
    place->second.device = device;
  }
  *function = reinterpret_cast<ga_function>(&place->second);
  return GA_OK;
}

}  // namespace ga::cpu
