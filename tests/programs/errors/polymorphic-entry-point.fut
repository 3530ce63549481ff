-- Nothing fixes the type of the elements.
-- ==
-- error: \[polymorphic-entry-point\]

entry backwards xs = reverse xs
