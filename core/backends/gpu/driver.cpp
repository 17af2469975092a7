#include "driver.h"

#include <mutex>

#include "last_error.h"
#include "platform/system.h"

namespace ga::gpu {

Driver driver;

namespace {

std::mutex starting;

int describe(Result result, const char* subject) {
  const char *name = nullptr, *meaning = nullptr;
  if (driver.error_name && driver.error_string) vendor::describe(result, &name, &meaning);
  return fail(result == out_of_memory ? GA_OUT_OF_MEMORY : GA_FAILED, "%s (%s, %d)%s",
              meaning ? meaning : "unknown error", name ? name : GA_VENDOR " error", int(result),
              subject);
}

int open_and_initialise(const char* path) {
  void* library = platform::open_library(path);
  if (!library) return fail(GA_FAILED, "%s", platform::library_error());
  const char* missing = nullptr;
  // Through a second macro, because cuda.h renames some symbols to a numbered version.
#define GA_QUOTE(symbol) #symbol
#define GA_FIND(member, symbol) \
  driver.member =               \
      reinterpret_cast<decltype(driver.member)>(platform::find_symbol(library, GA_QUOTE(symbol)));
#define GA_REQUIRE(member, symbol) \
  GA_FIND(member, symbol)          \
  if (!driver.member && !missing) missing = GA_QUOTE(symbol);
  GA_DRIVER_FUNCTIONS(GA_REQUIRE)
  GA_OPTIONAL_DRIVER_FUNCTIONS(GA_FIND)
  // Before `missing`, because CUDA's stub says here what it is, and may lack other functions.
  Result result = driver.initialise ? driver.initialise(0) : success;
  if (!result && missing) return fail(GA_FAILED, "%s has no function %s", path, missing);
  int count = 0;
  if (!result) result = driver.device_count(&count);
  if (!result && count == 0) result = no_device;
  if (result) {
    return missing ? report(result, " from %s, which has no %s", path, missing) : check(result);
  }
  platform::on_fork(nullptr, nullptr, [] {
    driver.usable = driver.devices = 0;
    driver.forked = true;
  });
  driver.usable = driver.devices = count < max_devices ? count : max_devices;
  return GA_OK;
}

}  // namespace

int start_driver(const char* path) {
  if (driver.forked) return report_unusable(0);
  std::lock_guard lock(starting);
  return driver.devices ? GA_OK : open_and_initialise(path);
}

int report(Result result, const char* format, ...) {
  if (vendor::is_fatal(result)) {
    vendor::forget_error();
    Result none = success;
    if (driver.fault.compare_exchange_strong(none, result)) {
      // NVIDIA's driver can then spin for ever. Other libraries need their handlers to save files.
      platform::limit_exit(
          "gpuarray: the exit hung after a kernel's fault, so any remaining exit handlers of "
          "native libraries were skipped.\n");
    }
    driver.usable = 0;
    return report_unusable(0);
  }
  char subject[640];
  va_list values;
  va_start(values, format);
  std::vsnprintf(subject, sizeof subject, format, values);
  va_end(values);
  return report_harmless(result, subject);
}

int report_harmless(Result result, const char* subject) {
  const int status = describe(result, subject);
  vendor::forget_error();
  return status;
}

int report_unusable(int device) {
  if (driver.forked) {
    return fail(GA_FAILED,
                "This process was forked after its parent had used the GPU, and " GA_VENDOR
                " cannot work in such a child. Start it with "
                "multiprocessing.get_context('spawn') or 'forkserver', or fork before the first "
                "use, which may be no more than a query about a device.");
  }
  if (const Result fault = driver.fault) return describe(fault, "\n" GA_FAULT_ADVICE);
  return fail(GA_FAILED, "there is no device %d: the number of GPUs is %d", device, driver.devices);
}

}  // namespace ga::gpu
