// An NVRTC that loads but cannot compile. It takes its major version from its file's name.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

extern "C" {

int nvrtcVersion(int* major, int* minor) {
  static char here;
  Dl_info self;
  dladdr(&here, &self);
  *major = atoi(strstr(self.dli_fname, "libnvrtc.so.") + strlen("libnvrtc.so."));
  *minor = *major == 13 ? 0 : 8;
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

const char* nvrtcGetErrorString(int) { return "a fake"; }
}
