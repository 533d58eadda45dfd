# One random sensor loses mask_len frames in each window.
name: block
window: 64
