-- The length and the first hop of the shortest route between every pair of nodes of a graph.
-- ==
-- random input { [320][320]u16 } auto output

type route = {distance: i32, hop: i32}

-- Two of these can be added without overflow.
def unreachable : i32 = i32.highest / 2

-- About one pair of nodes in sixteen has an edge.
def direct (source: i64) (target: i64) (pick: u16) : route =
  if source == target then {distance = 0, hop = i32.i64 target}
  else if pick < 4096 then {distance = 1 + i32.u16 pick, hop = i32.i64 target}
  else {distance = unreachable, hop = -1}

def improve (first_leg: route) (second_leg: route) (known: route) : route =
  let distance = first_leg.distance + second_leg.distance
  in if distance < known.distance then {distance, hop = first_leg.hop} else known

def main [n] (picks: [n][n]u16) : ([n][n]i32, [n][n]i32) =
  let routes =
    loop routes = tabulate_2d n n (\i j -> direct i j picks[i, j]) for via < n do
      map (\row -> map2 (improve row[via]) routes[via] row) routes
  in (map (map (.distance)) routes, map (map (.hop)) routes)
