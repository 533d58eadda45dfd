name: expmap
