#pragma once

#include "tools/harness.h"

namespace raido::tools {

enum class TestMode : std::uint8_t {
  Compiled,
  CompileOnly,
  Interpreted,
  Lowered,
  Checked,
  Structure
};

struct TestOptions : HarnessOptions {
  TestMode mode = TestMode::Compiled;
  std::uint64_t seed = 0;  ///< For properties.
};

struct TestResult {
  bool is_skipped = false;
  Words failures;
};

/// Does what the test blocks of one program ask for.
TestResult test_program(const std::string& program, const TestOptions& options);

}  // namespace raido::tools
