// A real slowdown for `compare` to find: the kernel apply_channels() does its work twice in 3 calls of 20. The
// linker's --wrap sends the suite's calls here. What the kernel computes changes too, so this build is for timing only.

#include "evaluation/channels.hpp"

using beliefbench::evaluation::Channel;

void original_kernel(std::span<double> values,
                     std::span<const Channel> channels) asm("__real_" BELIEFBENCH_KERNEL_SYMBOL);
void slowed_kernel(std::span<double> values,
                   std::span<const Channel> channels) asm("__wrap_" BELIEFBENCH_KERNEL_SYMBOL);

// In a section of its own, so that the code of the other kernels keeps its alignment.
[[gnu::section("planted")]] void slowed_kernel(std::span<double> values, std::span<const Channel> channels) {
  constexpr int kExtraPercent = 15;
  thread_local int owed_percent = 0;
  original_kernel(values, channels);
  owed_percent += kExtraPercent;
  if (owed_percent >= 100) {
    owed_percent -= 100;
    original_kernel(values, channels);
  }
}
