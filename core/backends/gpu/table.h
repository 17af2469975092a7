#pragma once

#include "backend.h"

namespace ga::gpu {

extern const ga_backend table;

}  // namespace ga::gpu
