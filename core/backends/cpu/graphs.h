// While a stream is captured, its work is kept for later instead of being done.
#pragma once

#include <functional>

#include "backend.h"

namespace ga::cpu {

bool is_captured(ga_stream stream);
int capture(ga_stream stream, std::function<int()> work);

}  // namespace ga::cpu
