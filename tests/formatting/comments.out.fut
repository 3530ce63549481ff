-- | The first such block documents the file.

import "tools"

-- An ordinary comment.

-- | This documents what follows,
--whatever its spacing.
def documented = 1

-- A comment after code moves down.
def steps x =
  -- So does this one.
  let a = x
  -- Before the next binding.

  -- One blank line is kept.

  let b = a
  -- Before the `in`.
  in if a > b
     then -- Inside a branch.
          a
     else f a
            -- Before an argument.
            b

def list =
  [ 1
  , -- Before an element.
    2
  ]

-- Out of the brackets.

local
-- | Documentation goes after `local`.
def helper = 1

-- | It stays above attributes,
#[inline]
-- and takes in no other comment.
def fast = 1

-- | Comments keep their order.

-- This one is not moved up.
def ordered = 1

-- | Documentation of an import is kept.
import "more"

-- The end.
