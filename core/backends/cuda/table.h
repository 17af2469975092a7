#pragma once

#include "backend.h"

namespace ga::cuda {

extern const ga_backend table;

}  // namespace ga::cuda
