// An NVRTC that loads but cannot compile. It takes its version from the names of its files.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <string>

extern "C" {

int nvrtcVersion(int* major, int* minor) {
  static char here;
  Dl_info self;
  dladdr(&here, &self);
  *major = atoi(strstr(self.dli_fname, "libnvrtc.so.") + strlen("libnvrtc.so."));
  const std::string folder(self.dli_fname, strstr(self.dli_fname, "libnvrtc.so."));
  const std::string builtins = folder + "libnvrtc-builtins.so." + std::to_string(*major) + ".";
  *minor = 9;
  while (*minor && access((builtins + std::to_string(*minor)).c_str(), F_OK)) --*minor;
  return 0;
}

int nvrtcGetNumSupportedArchs(int* count) {
  *count = 1;
  return 0;
}

int nvrtcGetSupportedArchs(int* architectures) {
  *architectures = 90;
  return 0;
}

int nvrtcCreateProgram() { return 2; }

const char* nvrtcGetErrorString(int) { return "a fake"; }
}
