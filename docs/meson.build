install_man(
  'man/btp-eval.1',
  'man/btp-synth.1',
  'man/pam_btp.8',
)
