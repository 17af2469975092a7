// What this process may use of the machine. Each limit is read once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace ga::cpu {

unsigned usable_cores();
std::size_t usable_memory();
std::size_t available_memory();  // what other processes leave, now
std::string processor_name();
std::int64_t nanoseconds();

}  // namespace ga::cpu
