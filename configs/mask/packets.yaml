# Each sensor loses this share of its frames, in bursts of this mean length.
name: packets
share: 0.1
burst: 2.0
