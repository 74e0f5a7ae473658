# Most tests start by making fingers, so this is optimised in every kind of build.
synth_dep = declare_dependency(
  link_with: static_library('btp-synth', 'flow.c', 'ridges.c', 'touch.c',
    include_directories: tools_include, dependencies: [base_dep, libm],
    c_args: '-fno-math-errno', override_options: ['optimization=3']),
  include_directories: tools_include,
  dependencies: [base_dep, libm])

btp_synth = executable('btp-synth', 'main.c', dependencies: [synth_dep, eval_frame_dep],
  install: true)
