store_dep = declare_dependency(dependencies: protect_dep)
