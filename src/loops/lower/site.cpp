#include "loops/lower/site.h"

#include "loops/lower/folds.h"
#include "loops/lower/memory.h"

namespace raido::loops {

Site::Site(Lowering& lowering) : lowering_(lowering), builder_(lowering.builder) {}

void Site::accumulate(const ElementUpdate& update) {
  builder_.branch(update.in_range, [&] { update_elements(lowering_, update); });
}

void Site::release(Expression block) {
  builder_.run(intrinsics::release, {block});
}

void Site::store(const Value& place, Expression scalar) {
  builder_.add(Store{place.first(), scalar, place.streams});
}

Value Site::secure(const Value& array) {
  return carriable(lowering_, array);
}

}  // namespace raido::loops
