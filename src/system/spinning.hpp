#pragma once

namespace beliefbench {

/// By default an idle OpenMP thread spins for milliseconds. On a busy machine that keeps a core from the thread that it
/// is waiting for, and two threads are several times slower than one.
inline constexpr const char* kBriefSpinning = "GOMP_SPINCOUNT=1000";

/// OpenMP reads that only as it is loaded, so this starts the program again in place, unless the user chose how threads
/// wait. It returns with the environment that the user gave.
void restart_with_brief_spinning(char** argv);

}  // namespace beliefbench
