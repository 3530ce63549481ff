-- This file imports itself.
-- ==
-- error: \[import-cycle\]

import "import-cycle"
