-- No array carries `k`.
-- ==
-- error: \[unused-existential\]

type~ batch = ?[k].{count: i64}
