shared_library('btp-bridge', 'bridge.c', dependencies: features_dep, build_by_default: false)
