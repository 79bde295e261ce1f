#include "study/settings.hpp"

namespace beliefbench {

const std::vector<SettingName>& setting_names() {
  static const std::vector<SettingName> names{
      {"construction", "Names, or 'all' (default: the five of the papers)"},
      {"n", "Output bits, such as 2..8,12 (default: 2..10, or a file's own)"},
      {"k", "Input bits (default: 0, or a file's own)"},
      {"target", "Generators as name[:parameter], or files (default: dirichlet)"},
      {"seed", "Seeds of the generators and of fitting (default: 1)"},
      {"tolerance", "Total variations to build for (default: 1e-6)"},
      {"sharpness", "w itself; 'minimal', the least that meets the tolerance; or 'auto' (default: from the tolerance)"},
      {"budget", "The most parameters allowed, or 'none' (default: none)"},
      {"threads", "Thread counts (default: OpenMP's)"},
      {"repetitions", "Timings of each case (default: 1)"},
      {"method", "Evaluation methods: auto, reference, dense, butterfly, lazy or shallow (default: auto)"},
      {"resolution", "The most mass that evaluation may drop from a row (default: 1e-12)"},
      {"max-seconds", "Time limit for one repetition of one case (default: 600)"},
      {"max-memory", "Memory limit for one case, in bytes or such as 512MiB (default: 4GiB)"},
      {"test", "Held-out samples, for the column test_log_likelihood; they guide no choice"},
      {"validation", "Held-out samples that choose a fit's weight decay and stop, or a construction's pseudocount"},
      {"shard", "Run one part of the study: I/N counted from 0, or 'auto' under Slurm or mpirun"},
      {"out", "The results file, which is resumed if it exists (default: results.h5)"},
  };
  return names;
}

}  // namespace beliefbench
