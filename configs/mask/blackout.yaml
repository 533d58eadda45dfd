# Every sensor loses the same mask_len frames in each window.
name: blackout
window: 256
