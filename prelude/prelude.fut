-- | What every file can use without importing it.

open import "soacs"
open import "array"
open import "math"
open import "functional"
open import "ad"

-- | Short for `f32.i32`.
def r32 (x: i32) : f32 = intrinsics.convert x

-- | Short for `i32.f32`.
def t32 (x: f32) : i32 = intrinsics.convert x

-- | Short for `f64.i32`.
def r64 (x: i32) : f64 = intrinsics.convert x

-- | Short for `i32.f64`.
def t64 (x: f64) : i32 = intrinsics.convert x

-- | `!` as a function.
def not (x: bool) : bool = !x

-- | Returns `x`, and keeps the optimiser from knowing so. Prefer `#[opaque]`.
def opaque 't (x: t) : t = #[opaque] x

-- | Returns `x`, and prints it. Prefer `#[trace]`.
def trace 't (x: t) : t = #[trace] x

-- | Returns `x`, and marks a break point. Prefer `#[break]`.
def break 't (x: t) : t = #[break] x
