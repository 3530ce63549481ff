-- Where the tokens of a text begin, by a scan that composes the transitions of a lexer.
-- ==
-- random input { [500000]u8 } auto output

-- A transition gives the state that follows each of the states below.
type transition = [6]u8

def between : u8 = 0
def name : u8 = 1
def number : u8 = 2
def string : u8 = 3
def escape : u8 = 4
def comment : u8 = 5

def alphabet = "abcdefghijklmnopqrstuvwxyz0123456789            \n\n\n\"\"\\#+-*=(),.;"

def transition_of (c: u8) : transition =
  if c >= 'a' && c <= 'z' then [name, name, name, string, string, comment]
  else if c >= '0' && c <= '9' then [number, name, number, string, string, comment]
  else if c == '"' then [string, string, string, between, string, comment]
  else if c == '\\' then [between, between, between, escape, string, comment]
  else if c == '#' then [comment, comment, comment, string, string, comment]
  else if c == '\n' then [between, between, between, between, string, between]
  else [between, between, between, string, string, comment]

def unchanged : transition = tabulate 6 u8.i64
def compose (first: transition) (second: transition) : transition =
  map (\state -> second[i64.u8 state]) first

def main [n] (noise: [n]u8) : ([]i64, []u8) =
  let text = map (\pick -> alphabet[i64.u8 pick % length alphabet]) noise
  let states = scan compose unchanged (map transition_of text) |> map (\t -> t[i64.u8 between])
  let begins i =
    let before = if i == 0 then between else states[i - 1]
    in states[i] != before && states[i] != between && states[i] != escape && before != escape
  let starts = filter begins (iota n)
  in (starts, map (\start -> states[start]) starts)
