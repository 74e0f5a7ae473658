# Error rates, tables, plots and eigenproblems.
stats_deps = [glib, libm, dependency('lapacke', include_type: 'system')]

stats_dep = declare_dependency(
  link_with: static_library('btp-eval-stats', 'eigen.c', 'linkability.c', 'plot.c', 'report.c', 'scores.c', 'tail.c',
    include_directories: tools_include, dependencies: stats_deps),
  include_directories: tools_include,
  dependencies: stats_deps)
