// The table's entries for cubins, fatbins and PTX.
#pragma once

#include "backend.h"

namespace ga::cuda {

int module_open(int device, const char* path, ga_module* module);
int module_load(int device, const void* image, size_t bytes, ga_module* module);
int module_function(int device, ga_module module, const char* name, ga_function* function);

}  // namespace ga::cuda
