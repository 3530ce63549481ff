-- `sqrt` lives in the numeric modules.
-- ==
-- error: \[unknown-name\]

def main (x: f32) = sqrt x
