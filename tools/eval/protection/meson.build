eval_sources += files('cohort.c', 'exposed.c', 'guessing.c', 'inversion.c', 'link.c', 'linking.c',
  'recover.c', 'revocation.c', 'shapes.c', 'signs.c', 'study.c')
eval_deps += store_dep
