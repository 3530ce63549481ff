def scale (factor: f32) = map (* factor)
