// The part of libcuda that the probe calls. FAKE_CUDA_* in the environment gives the answers.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// The architecture of a visible GPU, or zero past the last one.
static int architecture(int device) {
  if (const char* visible = getenv("CUDA_VISIBLE_DEVICES")) {
    if (strlen(visible) <= 2u * device) return 0;
    device = visible[2 * device] - '0';
  }
  char* rest = getenv("FAKE_CUDA_GPUS");
  long found = 0;
  for (int i = 0; i <= device; ++i) found = strtol(rest, &rest, 10);
  return found;
}

static void crash() {
  const rlimit no_core_file = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  raise(SIGSEGV);
}

__attribute__((constructor)) static void load() {
  if (!strcmp(getenv("FAKE_CUDA_INIT"), "crash on load")) crash();
}

extern "C" {

int cuDriverGetVersion(int* version) {
  *version = atoi(getenv("FAKE_CUDA_VERSION"));
  return 0;
}

int cuInit(unsigned) {
  dprintf(STDOUT_FILENO, "a driver's chatter, with no line end");
  const char* action = getenv("FAKE_CUDA_INIT");
  FILE* starts = fopen(getenv("FAKE_CUDA_STARTS"), "a");
  fprintf(starts, "%d\n", getpid());
  fclose(starts);
  if (!strcmp(action, "hang")) sleep(600);
  if (!strcmp(action, "crash")) crash();
  // A helper that outlives the caller, with its output still open.
  if (!strcmp(action, "fork") && !fork()) {
    sleep(20);
    _exit(0);
  }
  const char* visible = getenv("CUDA_VISIBLE_DEVICES");
  return visible && !*visible ? 100 : atoi(action);
}

int cuDeviceGetCount(int* count) {
  for (*count = 0; architecture(*count);) ++*count;
  return 0;
}

int cuDeviceGet(int* device, int index) {
  *device = index;
  return 0;
}

int cuDeviceGetName(char* name, int size, int device) {
  snprintf(name, size, "Fake %d", architecture(device));
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  if (attribute != 75 && attribute != 76) return 1;
  *value = attribute == 75 ? architecture(device) / 10 : architecture(device) % 10;
  return 0;
}
}
