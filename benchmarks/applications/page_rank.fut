-- The PageRank of each page of a graph that is given as a list of links.
-- ==
-- random input { 15i32 200000i64 [1500000]u32 [1500000]f32 } auto output

type link = {source: i64, target: i64}

def damping : f32 = 0.85

-- Squaring sends most links to a few popular pages.
def make_link (pages: i64) (pick: u32) (obscurity: f32) : link =
  {source = i64.u32 pick % pages, target = i64.f32 (obscurity * obscurity * f32.i64 (pages - 1))}

def step [n] (links: []link) (degrees: [n]i32) (ranks: [n]f32) : [n]f32 =
  let shares = map2 (\rank degree -> rank / f32.i32 (i32.max 1 degree)) ranks degrees
  let received = hist (+) 0 n (map (.target) links) (map (\link -> shares[link.source]) links)
  -- A page with no links gives its rank to all pages alike.
  let stranded = f32.sum (map2 (\rank degree -> if degree == 0 then rank else 0) ranks degrees)
  in map (\total -> 1 - damping + damping * (total + stranded / f32.i64 n)) received

def main [m] (steps: i32) (pages: i64) (picks: [m]u32) (obscurities: [m]f32) : [pages]f32 =
  let links = map2 (make_link pages) picks obscurities
  let degrees = hist (+) 0 pages (map (.source) links) (replicate m 1)
  in iterate steps (step links degrees) (replicate pages 1)
