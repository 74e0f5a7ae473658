features_sources = files(
  'field.c',
  'patch.c',
  'plane.c',
  'scale.c',
)

features_dep = declare_dependency(
  link_with: static_library('btp-features', features_sources,
    c_args: ['-fno-math-errno', '-fno-trapping-math'],
    dependencies: [base_dep, libm], override_options: 'optimization=3'),
  dependencies: [base_dep, libm])
