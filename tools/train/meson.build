shared_library('btp-bridge', 'bridge.c', 'bridge_clues.c', dependencies: protect_dep)
