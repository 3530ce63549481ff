-- The field is misspelt.
-- ==
-- error: \[unknown-field\]

def main (box: {width: f32, height: f32}) = box.width * box.heigth
