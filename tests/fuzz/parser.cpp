// Any bytes parse, or give errors that can be shown.

#include "syntax/parse.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  raido::Arena arena;
  const raido::SourceFile source("fuzz.fut", std::string(data, size));
  for (const raido::Diagnostic& error : raido::syntax::parse(source, arena).errors) {
    raido::render(error);
  }
  return 0;
}
