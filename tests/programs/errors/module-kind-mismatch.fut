-- `settings` is a value where a module is asked for.
-- ==
-- error: \[module-kind-mismatch\]

module app : {module settings: {}} = {def settings = 0i32}
