name: esrgan_x4
model: srgan
distortion: sr
scale: 4
gpu_ids: [0]

datasets:
  train:
    mode: LQGT
    dataroot_GT: data/train
    batch_size: 16
  val_small:
    mode: LQGT_mc
    dataroot_GT: data/val

network_G:
  which_model_G: RRDBNet
  nf: 64

path:
  pretrain_model_G: ~/weights/psnr_x4.pth
  strict_load: true
  resume_state: ~

train:
  lr_G: 1e-4
  niter: 4e5
  val_freq: 5e3
