// The part of libamdhip64 that the probe calls. FAKE_HIP_GPUS lists the targets, or says `crash`.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <sstream>
#include <string>
#include <vector>

static std::vector<std::string> visible_targets() {
  std::vector<std::string> all, visible;
  std::istringstream words(getenv("FAKE_HIP_GPUS"));
  for (std::string word; words >> word;) all.push_back(word);
  const char* numbers = getenv("HIP_VISIBLE_DEVICES");
  if (!numbers) return all;
  for (; *numbers; ++numbers) {
    if (*numbers != ',') visible.push_back(all[*numbers - '0']);
  }
  return visible;
}

extern "C" {

int hipGetDeviceCount(int* count) {
  if (!strcmp(getenv("FAKE_HIP_GPUS"), "crash")) _exit(134);
  *count = visible_targets().size();
  return *count ? 0 : 100;
}

// hipDeviceProp_tR0600 has `name` at byte 0 and `gcnArchName` at byte 1160.
int hipGetDevicePropertiesR0600(char* properties, int device) {
  memset(properties, 0, 1472);
  strcpy(properties, "Fake Radeon, no gfx0");
  sprintf(properties + 1160, "%s:sramecc+:xnack-", visible_targets()[device].c_str());
  return 0;
}
}
