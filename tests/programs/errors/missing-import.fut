-- There is no such file.
-- ==
-- error: \[missing-import\]

import "no/such/library"
