// The message behind a table's `last_error`. Each back end's library has a copy of its own.
#pragma once

#include <cstdarg>
#include <cstdio>

namespace ga {

inline thread_local char error_message[1024];

inline const char* last_error() { return error_message; }

// Records a message for this thread and returns `status`.
__attribute__((cold, format(printf, 2, 3))) inline int fail(int status, const char* format, ...) {
  va_list values;
  va_start(values, format);
  std::vsnprintf(error_message, sizeof error_message, format, values);
  va_end(values);
  return status;
}

}  // namespace ga
