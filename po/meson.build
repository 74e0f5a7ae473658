# `ninja pam_btp-pot` writes the template, and `ninja pam_btp-update-po` merges it into each language.
import('i18n').gettext(meson.project_name(),
  args: ['--keyword=_', '--keyword=N_', '--add-comments=TRANSLATORS', '--from-code=UTF-8',
         '--no-location'])
