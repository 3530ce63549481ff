-- The dense network of `mlp_gradient.fut`, with its loss alone for comparison.
-- ==
-- entry: objective gradient
-- random input { [128][256]f32 [128]f32 [16][128]f32 [16]f32 [512][256]f32 [512][16]f32 } auto output

module network = import "../mlp_gradient"

entry objective w1 b1 w2 b2 inputs targets = network.loss inputs targets (w1, b1, w2, b2)

entry gradient w1 b1 w2 b2 inputs targets = vjp (network.loss inputs targets) (w1, b1, w2, b2) 1
