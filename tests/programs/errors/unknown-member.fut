-- The member is misspelt.
-- ==
-- error: \[unknown-member\]

def main (xs: []f32) = f32.summ xs
