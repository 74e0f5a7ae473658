install_data('72-btp-readers.rules', install_dir: 'lib/udev/rules.d')
