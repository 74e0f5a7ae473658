protect_dep = declare_dependency(dependencies: features_dep)
