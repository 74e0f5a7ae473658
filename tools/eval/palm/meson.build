# The LogGM and DROBA paper. Its filters need the vectoriser.
palm_deps = [eval_frame_dep, stats_dep, protect_dep]

palm_dep = declare_dependency(
  link_with: static_library('btp-eval-palm',
    'command.c', 'compcode.c', 'gabor.c', 'loggm.c', 'study.c', 'table.c', 'trials.c',
    dependencies: palm_deps, override_options: 'optimization=3'),
  dependencies: palm_deps)
