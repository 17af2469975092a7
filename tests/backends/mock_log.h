// What the mock drivers share: their settings, and the record of what they were asked.
#pragma once

#include <cstdlib>
#include <string>

inline std::string calls;

inline int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text ? std::atoi(text) : otherwise;
}

template <class... Values>
void record(size_t context, const char* name, Values... values) {
  calls += name;
  ((calls += " " + std::to_string((unsigned long long)values)), ...);
  calls += " in " + std::to_string(context) + "\n";
}

extern "C" const char* mock_log() {
  static std::string taken;
  taken.swap(calls);
  calls.clear();
  return taken.c_str();
}
