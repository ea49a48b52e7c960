# One small convolutional encoder for each node, and a head that they share.
source: wearsim's own design; sizes and training settings were chosen on validation data
filters: [16, 32, 32]
sums: 3 # over time, for each filter: one flat and the rest sloped. Continuous recordings get only the flat one.
code: 32 # values that describe a node's window
hidden: 128
epochs: 40
fewest_steps: 1200
most_steps: 2600
learning_rate: 0.006
perturbed: false # the CAM paper's added noise costs this network accuracy
cell_support: 200 # learnt together with the network, smaller cells overfit

# Random variation of half the training windows: the spread of each.
tilt: 8 deg # of a node on its strap; left out if the wearer is among many training windows
gain: 12 % # in the size of its movement
warp: 5 % # of a window's length, in timing
# With few windows, each is also blended with up to this much of another. With many, that blurs postures.
blend: 30 %
scarce: 1000
