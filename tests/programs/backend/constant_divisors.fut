-- Vector code divides by a constant in another way than by a variable, with the same results.
-- ==
-- input { 40i64 } output { true }
-- compiled input { 100000i64 } output { true }

module check (number: integral) = {
  def agree (x: number.t) (divisor: i64) (hidden: i64) =
    let (a, b) = (number.i64 divisor, number.i64 hidden)
    in number.(x / a == x / b && x % a == x % b && x // a == x // b && x %% a == x %% b)

  def all_agree (n: i64) =
    let (seven, hundred) = opaque (7, 100)
    let near i = if i % 2 == 0 then number.(lowest + i64 i) else number.(highest - i64 i)
    let both x = agree x 7 seven && agree x 100 hundred
    in and (tabulate n (\i -> both (number.i64 (i * 0x3F1B5C7D - 20)) && both (near (i / 2))))
}

module check_i8 = check i8
module check_u8 = check u8
module check_i16 = check i16
module check_i32 = check i32
module check_u32 = check u32

def main (n: i64) =
  check_i8.all_agree n && check_u8.all_agree n && check_i16.all_agree n && check_i32.all_agree n
  && check_u32.all_agree n
