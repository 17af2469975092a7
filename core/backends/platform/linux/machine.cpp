#include "platform/machine.h"

#include <sched.h>
#include <time.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace ga::cpu {
namespace {

// The rest of the first line of a file that contains `marker`, or nothing.
std::string text_after(const std::string& path, const char* marker) {
  std::string found;
  if (std::FILE* file = std::fopen(path.c_str(), "re")) {
    char line[4096];
    while (std::fgets(line, sizeof line, file)) {
      if (const char* start = std::strstr(line, marker)) {
        start += std::strlen(marker);
        found.assign(start, std::strcspn(start, "\n"));
        break;
      }
    }
    std::fclose(file);
  }
  return found;
}

// A missing file, "max" and -1 all mean that there is no limit.
double limit_in(const std::string& text) {
  const double value = std::strtoll(text.c_str(), nullptr, 10);
  return value > 0 ? value : HUGE_VAL;
}

// The process's control group and its ancestors, any of which may set the limit. Inside a
// container only the last may exist.
std::vector<std::string> groups(const std::string& mount, const char* marker) {
  std::vector<std::string> folders;
  std::string group = text_after("/proc/self/cgroup", marker);
  for (; group.size() > 1 && group[0] == '/'; group.resize(group.rfind('/'))) {
    folders.push_back(mount + group);
  }
  folders.push_back(mount);
  return folders;
}

unsigned count_cores() {
  cpu_set_t allowed;
  double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
  auto apply = [&](const std::string& quota, const std::string& period) {
    if (limit_in(period) < HUGE_VAL) cores = std::min(cores, limit_in(quota) / limit_in(period));
  };
  for (const auto& folder : groups("/sys/fs/cgroup", "0::")) {
    apply(text_after(folder + "/cpu.max", ""), text_after(folder + "/cpu.max", " "));
  }
  for (const char* marker : {":cpu:", ":cpu,cpuacct:"}) {
    for (const auto& folder : groups("/sys/fs/cgroup/cpu", marker)) {
      apply(text_after(folder + "/cpu.cfs_quota_us", ""),
            text_after(folder + "/cpu.cfs_period_us", ""));
    }
  }
  return std::max(1.0, std::ceil(cores));
}

std::size_t count_memory() {
  double bytes = double(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const auto& folder : groups("/sys/fs/cgroup", "0::")) {
    bytes = std::min(bytes, limit_in(text_after(folder + "/memory.max", "")));
  }
  for (const auto& folder : groups("/sys/fs/cgroup/memory", ":memory:")) {
    bytes = std::min(bytes, limit_in(text_after(folder + "/memory.limit_in_bytes", "")));
  }
  return bytes;
}

}  // namespace

unsigned usable_cores() {
  static const unsigned cores = count_cores();
  return cores;
}

std::size_t usable_memory() {
  static const std::size_t bytes = count_memory();
  return bytes;
}

std::size_t available_memory() {
  const double bytes = 1024 * limit_in(text_after("/proc/meminfo", "MemAvailable:"));
  return std::min<double>(bytes, usable_memory());
}

std::string processor_name() {
  const std::string name = text_after("/proc/cpuinfo", "model name\t: ");
  return name.empty() ? "CPU" : name;
}

std::int64_t nanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * std::int64_t{1000000000} + now.tv_nsec;
}

}  // namespace ga::cpu
