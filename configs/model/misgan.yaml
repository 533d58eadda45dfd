# The options are explained in docs/models.md.
_target_: imputebench.models.song2020.misgan.MisGan
architecture: temporal
window: 256
stride: 1
centre_each_recording: true
remounting: 0.25
batch_size: 16
steps: ${budgeted:60,1400,null}
epochs: 400
anneal: true
critic_window: 64
imputer_width: 80
gan_width: 48
latent: 16
adversarial: 1.0
residual: true
real_side: generated
reconstruction: 1.0
withheld_layers: 2
imputer_noise: 0.1
learning_rate: 0.002
betas: [0.0, 0.9]
imputer_learning_rate: 0.003
imputer_betas: [0.9, 0.99]
critic_steps: 1
penalty: 10.0
alpha: 0.2
beta: 0.1
tau: 0.0
temperature: 0.66
