install_man(
  'man/btp-enroll.8',
  'man/btp-eval.1',
  'man/btp-synth.1',
  'man/btp-tpm.8',
  'man/btp.conf.5',
  'man/pam_btp.8',
)
