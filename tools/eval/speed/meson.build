eval_sources += files('bench.c', 'command.c', 'peer.c')
eval_deps += [store_dep, libfprint, dependency('gio-unix-2.0', include_type: 'system')]
