eval_sources += files('beside.c', 'command.c', 'csv.c', 'experiments.c', 'kernel_pca.c', 'mcc.c',
  'minutiae.c', 'nbis.c', 'pipeline.c', 'protocol.c', 'vector_file.c')
eval_deps += libfprint
