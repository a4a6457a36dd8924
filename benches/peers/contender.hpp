// What the C++ contenders share; src/lib.rs has the protocol and the same sizes.
#pragma once

#include <chrono>
#include <iostream>
#include <stdexcept>
#include <string>

constexpr size_t calls = 500, small = 16, mib_64 = 64 << 20, gib = 1 << 30;
constexpr size_t stream_len(bool cpu) { return cpu ? 1 << 25 : 1 << 28; }

// The inputs of the program `algorithms`.
constexpr unsigned long hash(size_t i) {
  unsigned long mixed = (i + 1) * 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
  return mixed ^ mixed >> 32;
}
constexpr float fraction(unsigned long hash) { return float(hash >> 40) / (1 << 24); }

// The mean seconds of `work` over `count` repetitions, each of which is given its number.
template <class Work> double time(size_t count, Work work) {
  auto start = std::chrono::steady_clock::now();
  for (size_t i = 0; i < count; ++i)
    work(i);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / count;
}

inline void check(bool right) {
  if (!right)
    throw std::runtime_error("a wrong result");
}

template <class Run> void serve(Run run) {
  for (std::string task; std::getline(std::cin, task);)
    std::cout << run(task) << std::endl;
}
