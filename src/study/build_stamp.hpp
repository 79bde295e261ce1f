#pragma once

namespace beliefbench {

struct BuildStamp {
  const char* version;
  const char* commit;  ///< Ends in "-dirty" if the sources differed from it. Empty without git.
  const char* compiler;
  const char* flags;
  const char* build_type;
};

/// Defined in a source that cmake/provenance.cmake writes.
extern const BuildStamp kBuildStamp;

}  // namespace beliefbench
