-- Functions cannot be compared.
-- ==
-- error: \[no-equality\]

def main = f32.sin == f32.cos
