# Your own clean BVH takes. A subject is a subfolder, or else a file's name up to its first underscore.
name: bvh
path: data/bvh
validation: null
test: null
joints: null  # the joints to corrupt and score; null is all but the root
metres: null  # the length of one unit; null estimates it from the skeleton's height
test_only: false  # true tests on every clip, for `evaluate`
